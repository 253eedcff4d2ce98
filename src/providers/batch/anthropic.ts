import { z } from 'zod';
import type { ProviderObjects } from '../../core/job/batch-tier.js';
import { readMessageResponse } from '../anthropic/response.js';
import type { HttpResponse } from '../http.js';
import type { Reading } from '../model.js';
import type { BatchApi, BatchLine, BatchResult, BatchStatus } from './api.js';
import { type BatchHttp, isMissing } from './http.js';

const STATES = { in_progress: 'running', canceling: 'ending', ended: 'ended' } as const;

const named = z.object({ id: z.string() });
const batchSchema = named.extend({
  processing_status: z.enum(['in_progress', 'canceling', 'ended']).catch('in_progress'),
  created_at: z.string(),
  request_counts: z.record(z.string(), z.number()),
});
const pageSchema = z.object({ data: z.array(batchSchema), has_more: z.boolean().nullish() });
const resultSchema = z.object({
  custom_id: z.string(),
  result: z.object({ message: z.unknown().optional(), error: z.unknown().optional() }),
});
/** The newest batch before ours, if there was one. */
const markSchema = z.object({ id: z.string(), created_at: z.string() }).nullable();

type Batch = z.infer<typeof batchSchema>;

/**
 * Anthropic's Message Batches. A batch takes no name, and shows its requests' ids only once it has ended. So one whose
 * id was not heard is found among those of its size that are newer than the mark, as each of them ends.
 */
export class AnthropicBatches implements BatchApi {
  constructor(private readonly http: BatchHttp) {}

  async prepare(): Promise<string> {
    const { data } = await this.http.json('GET', '/batches', pageSchema, { query: { limit: '1' } });
    return JSON.stringify(markSchema.parse(data[0] ?? null));
  }

  async create(_name: string, _mark: string, lines: () => Promise<BatchLine[]>): Promise<string> {
    const requests = (await lines()).map(({ customId, body }) => ({ custom_id: customId, params: body }));
    return (await this.http.json('POST', '/batches', named, { body: { requests } })).id;
  }

  async find(name: string, mark: string, size: number): Promise<{ id: string } | 'absent' | 'too-early'> {
    let isAnyOpen = false;
    for await (const { id, processing_status: status, request_counts: counts } of this.newerThan(mark)) {
      if (Object.values(counts).reduce((sum, count) => sum + count, 0) !== size) continue;
      if (status !== 'ended') isAnyOpen = true;
      else if (await this.isNamed(id, name)) return { id };
    }
    return isAnyOpen ? 'too-early' : 'absent';
  }

  async status(id: string): Promise<BatchStatus> {
    const batch = await this.http.json('GET', pathOf(id), batchSchema);
    return {
      state: STATES[batch.processing_status],
      answered: batch.request_counts.succeeded ?? 0,
    };
  }

  async cancel(id: string): Promise<void> {
    await this.http.json('POST', `${pathOf(id)}/cancel`, named);
  }

  /** A batch names the address of its results, but the key must go to no other address than the provider's own. */
  async *results(id: string): AsyncGenerator<BatchResult> {
    for await (const line of this.http.lines(`${pathOf(id)}/results`)) {
      const parsed = resultSchema.safeParse(line).data;
      if (!parsed) continue;
      const body = parsed.result.message ?? parsed.result.error;
      yield {
        customId: parsed.custom_id,
        succeeded: Boolean(parsed.result.message),
        response: body ? { status: 200, headers: {}, body: JSON.stringify(body) } : undefined,
      };
    }
  }

  read(response: HttpResponse): Reading {
    return readMessageResponse(response, this.http.redact);
  }

  async remove({ id }: ProviderObjects): Promise<void> {
    if (id) await this.http.delete(pathOf(id));
  }

  /** Batches are listed newest first. The marked one may have been deleted since, so its time counts too. */
  private async *newerThan(mark: string): AsyncGenerator<Batch> {
    const before = markSchema.parse(JSON.parse(mark));
    let after: string | undefined;
    do {
      const page = await this.http.json('GET', '/batches', pageSchema, { query: { limit: '100', after_id: after } });
      for (const batch of page.data) {
        if (before && (batch.id === before.id || Date.parse(batch.created_at) < Date.parse(before.created_at))) return;
        yield batch;
      }
      after = page.has_more ? page.data.at(-1)?.id : undefined;
    } while (after);
  }

  /** Of another's batch, no more than the first line is read. */
  private async isNamed(id: string, name: string): Promise<boolean> {
    try {
      for await (const { customId } of this.results(id)) return customId.startsWith(name);
    } catch (error) {
      // Its owner has deleted it.
      if (isMissing(error)) return false;
      throw error;
    }
    throw new Error(`The batch ${id} has ended, but shows no results.`);
  }
}

function pathOf(id: string): string {
  return `/batches/${encodeURIComponent(id)}`;
}
