import type { CallUsage } from '../core/budget/usage.js';
import type { CacheHint, CallRequest, Park } from '../core/job/calls.js';
import type { Warning } from '../core/job/warnings.js';

/** A way of calling a model. Each provider API implements it, and middleware wraps one model in another. */
export interface Model {
  /** Sends at most one request. A fault of the provider or the network is an outcome, and is not thrown. */
  call(request: CallRequest, options: CallOptions): Promise<ModelOutcome>;
}

export interface CallOptions {
  /** Aborts a request in flight, including the reading of its response. */
  abort: AbortSignal;
  /** Ends the wait for the provider's rate limit. */
  stopWaiting: AbortSignal;
  /** Asked once the rate limit lets the request go. If it gives false, nothing is sent. */
  maySend?(): Promise<boolean>;
  /** The cool-down after a rate limit that names no wait, in milliseconds. */
  defaultWaitMs: number;
  cache?: CacheHint;
  /** The run or row that makes the call. Jobs take turns at a rate limit. */
  runId?: string;
}

/** What became of one request, in the same terms for every provider. */
export type ModelOutcome = (
  | Reading
  /** The response passed `limitBytes`, and was not read to its end. */
  | { kind: 'oversized'; limitBytes: number }
  /** The model threw, perhaps after sending. `withDeadline` makes this of it. */
  | { kind: 'exception'; error: unknown }
  /** Refused unbilled, for a field that the model will now send differently, so it can be sent again at once. */
  | { kind: 'adjusted'; refusal: Refusal }
  /** A flex call was refused unbilled, for want of spare capacity. It says nothing about standard calls. */
  | { kind: 'no-capacity'; refusal: Refusal }
  /** Not billed, and cannot go through until a person fixes the cause. */
  | { kind: 'blocked'; park: Park }
  /** Not sent, because the provider has asked for a longer wait than an activity should make. */
  | { kind: 'deferred'; waitMs: number }
  /** Not sent, because `stopWaiting` aborted or `maySend` gave false. */
  | { kind: 'not-sent' }
) & {
  /** How long the request took, without its wait for the rate limit. `withDeadline` sets it. */
  ms?: number;
};

/** What a response says. It is a network failure if it is only the start of a reply. */
export type Reading = { kind: 'reply'; reply: Reply } | { kind: 'refusal'; refusal: Refusal } | NetworkFailure;

export interface NetworkFailure {
  kind: 'network-failure';
  /** Whether the request went out, in which case the provider may bill it. */
  sent: boolean;
  /** Completes a sentence whose subject is the provider, as in "cannot be reached (ENOTFOUND)". */
  description: string;
}

/** What a model wrote, before redaction and parsing. */
export interface Reply {
  text: string;
  /** Reasoning that the API returns apart from the text. */
  thinking?: string;
  /** The model's explanation, if it declined to answer. */
  declined?: string;
  /** In lower case. `length`, `content_filter`, `error`, `abort` and `none` always mark an unfinished reply. */
  finishReason: string;
  usage: CallUsage | null;
  /** The tier that served it, in the provider's own word and in lower case. Absent if the provider does not say. */
  serviceTier?: string;
  /** A script wrote it. */
  simulated?: boolean;
  /** Changes that were made to the request for this model. */
  warnings?: Warning[];
}

/** A response that holds no reply. */
export interface Refusal {
  /** The HTTP status. For an error inside a 200, the status that the error states. */
  status: number;
  /** The machine-readable type, code, status and reasons, in lower case. */
  codes: string[];
  /** The optional request field that the error names, in the API's own spelling. */
  field?: string;
  /** At most a few hundred characters, and redacted before it was shortened. */
  message: string;
  /** The wait that the provider asks for; null if it names none. */
  waitMs: number | null;
  /** An HTML page, which comes from a proxy and not from the provider's API. */
  isPage: boolean;
  /** The model had begun to write, or the response claims success, so the request may be billed. */
  afterWork?: boolean;
}
