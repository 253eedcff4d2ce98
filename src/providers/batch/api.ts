import type { ProviderObjects } from '../../core/job/batch-tier.js';
import type { HttpResponse } from '../http.js';
import type { Reading, Refusal } from '../model.js';

/** One request of a batch. `body` is what a live call would send. */
export interface BatchLine {
  customId: string;
  body: object;
}

export interface BatchResult {
  customId: string;
  /** Absent if the request was not run, because its batch expired or was cancelled. */
  response?: HttpResponse;
  /** It is one of those that the provider counts as `answered`. */
  succeeded: boolean;
}

export interface BatchStatus {
  /** One that is `ending` can no longer be cancelled. */
  state: 'running' | 'ending' | 'ended';
  /** The requests that the provider counts as answered, and bills. */
  answered: number;
  /** Why the provider ran none of it. */
  refusal?: Refusal;
}

/** One provider's Batch API. Every method may throw a `BatchApiError`. `name` is unique to one try at one batch. */
export interface BatchApi {
  /** Does all that can be done before `create` and is safe to repeat. Gives the mark that `create` and `find` take. */
  prepare(name: string, lines: () => Promise<BatchLine[]>): Promise<string>;
  /** Gives the batch's id. */
  create(name: string, mark: string, lines: () => Promise<BatchLine[]>): Promise<string>;
  /** Looks for the batch of `size` requests that an unanswered `create` may have made. */
  find(name: string, mark: string, size: number): Promise<{ id: string } | 'absent' | 'too-early'>;
  status(id: string): Promise<BatchStatus>;
  cancel(id: string): Promise<void>;
  /** Of a batch that has ended, in any order. */
  results(id: string): AsyncIterable<BatchResult>;
  read(response: HttpResponse): Reading;
  /** Removes the prompts and the answers from the provider. */
  remove(objects: ProviderObjects): Promise<void>;
}

export function customIdOf(name: string, index: number): string {
  return `${name}-${index}`;
}
