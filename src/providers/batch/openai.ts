import { Blob } from 'node:buffer';
import { FormData } from 'undici';
import { z } from 'zod';
import type { ProviderObjects } from '../../core/job/batch-tier.js';
import { readChatResponse } from '../chat/response.js';
import { readError } from '../error.js';
import type { HttpResponse } from '../http.js';
import type { Reading } from '../model.js';
import type { BatchApi, BatchLine, BatchResult, BatchStatus } from './api.js';
import type { BatchHttp } from './http.js';

const ENDPOINT = '/v1/chat/completions';
const UNDER_WAY = ['validating', 'in_progress'];
const ENDED = ['completed', 'failed', 'expired', 'cancelled'];
const NOT_RUN = ['batch_expired', 'batch_cancelled'];
/** A batch may be said to have ended before its files are named. After this long they are not waited for. */
const FILES_WITHIN_S = 3600;

const named = z.object({ id: z.string() });
const time = z.number().nullish();
const fileSchema = named.extend({ filename: z.string().nullish(), created_at: z.number().catch(0) });
const batchSchema = named.extend({
  status: z.string(),
  input_file_id: z.string(),
  output_file_id: z.string().nullish(),
  error_file_id: z.string().nullish(),
  created_at: z.number(),
  completed_at: time,
  expired_at: time,
  cancelled_at: time,
  request_counts: z.object({ completed: z.number(), failed: z.number() }).nullish(),
  errors: z.object({ data: z.array(z.unknown()).nullish() }).nullish(),
});
const resultSchema = z.object({
  custom_id: z.string(),
  response: z.object({ status_code: z.number(), body: z.unknown() }).nullish(),
  error: z.looseObject({ code: z.unknown().optional() }).nullish(),
});

type Batch = z.infer<typeof batchSchema>;

/** OpenAI's Batch API. A batch is known by its input file, which is uploaded first, so the mark names that file. */
export class OpenAiBatches implements BatchApi {
  constructor(private readonly http: BatchHttp) {}

  async prepare(name: string, lines: () => Promise<BatchLine[]>): Promise<string> {
    const content = (await lines()).map(
      ({ customId, body }) => `${JSON.stringify({ custom_id: customId, method: 'POST', url: ENDPOINT, body })}\n`,
    );
    const form = new FormData();
    form.set('purpose', 'batch');
    form.set('file', new Blob(content, { type: 'application/jsonl' }), fileNameOf(name));
    const file = await this.http.json('POST', '/files', fileSchema, { body: form });
    return JSON.stringify(file);
  }

  async create(name: string, mark: string): Promise<string> {
    const body = {
      input_file_id: fileIn(mark).id,
      endpoint: ENDPOINT,
      completion_window: '24h',
      metadata: { autoreason: name },
    };
    return (await this.http.json('POST', '/batches', named, { body })).id;
  }

  async find(_name: string, mark: string): Promise<{ id: string } | 'absent'> {
    const file = fileIn(mark);
    for await (const page of this.pages('/batches', batchSchema)) {
      const found = page.find((batch) => batch.input_file_id === file.id);
      if (found) return { id: found.id };
      // Batches are listed newest first, and none is older than its file. The hour allows for clocks that differ.
      if (page.every((batch) => batch.created_at < file.created_at - 3600)) break;
    }
    return 'absent';
  }

  async status(id: string): Promise<BatchStatus> {
    const batch = await this.retrieve(id);
    const { status, request_counts: counts, errors } = batch;
    const hasEnded = ENDED.includes(status) && !lacksFiles(batch);
    const error = errors?.data?.[0];
    // A batch fails only in validation, unless it says that requests were answered.
    const isRefused = status === 'failed' && !counts?.completed;
    const response = { status: error ? 400 : 500, headers: {}, body: JSON.stringify(error ?? 'The batch failed') };
    return {
      state: hasEnded ? 'ended' : UNDER_WAY.includes(status) ? 'running' : 'ending',
      answered: counts?.completed ?? 0,
      ...(isRefused && { refusal: readError(response, this.http.redact, () => undefined) }),
    };
  }

  async cancel(id: string): Promise<void> {
    await this.http.json('POST', `${pathOf(id)}/cancel`, named);
  }

  async *results(id: string): AsyncGenerator<BatchResult> {
    for (const file of resultFilesOf(await this.retrieve(id))) {
      for await (const line of this.http.lines(`/files/${encodeURIComponent(file)}/content`)) {
        const result = resultSchema.safeParse(line).data;
        if (result)
          yield {
            customId: result.custom_id,
            response: responseIn(result),
            succeeded: result.response?.status_code === 200,
          };
      }
    }
  }

  read(response: HttpResponse): Reading {
    return readChatResponse(response, this.http.redact);
  }

  async remove({ name, mark, id }: ProviderObjects): Promise<void> {
    const inputs = mark ? [fileIn(mark).id] : await this.uploadsOf(name);
    const results = id ? resultFilesOf(await this.retrieve(id)) : [];
    for (const file of [...inputs, ...results]) await this.http.delete(`/files/${encodeURIComponent(file)}`);
  }

  /** An upload whose answer was lost has left a file that is known only by its name. */
  private async uploadsOf(name: string): Promise<string[]> {
    const ids = [];
    for await (const page of this.pages('/files', fileSchema, { purpose: 'batch' }))
      ids.push(...page.filter(({ filename }) => filename === fileNameOf(name)).map(({ id }) => id));
    return ids;
  }

  private retrieve(id: string): Promise<Batch> {
    return this.http.json('GET', pathOf(id), batchSchema);
  }

  private async *pages<Item extends { id: string }>(
    path: string,
    item: z.ZodType<Item>,
    query: Record<string, string> = { limit: '100' },
  ): AsyncGenerator<Item[]> {
    const schema = z.object({ data: z.array(item), has_more: z.boolean().nullish() });
    let after: string | undefined;
    do {
      const page = await this.http.json('GET', path, schema, { query: { ...query, after } });
      yield page.data;
      after = page.has_more ? page.data.at(-1)?.id : undefined;
    } while (after);
  }
}

function pathOf(id: string): string {
  return `/batches/${encodeURIComponent(id)}`;
}

function fileNameOf(name: string): string {
  return `autoreason-${name}.jsonl`;
}

function fileIn(mark: string): z.infer<typeof fileSchema> {
  return fileSchema.parse(JSON.parse(mark));
}

function resultFilesOf({ output_file_id, error_file_id }: Batch): string[] {
  return [output_file_id, error_file_id].flatMap((file) => file || []);
}

function lacksFiles(batch: Batch): boolean {
  const { status, request_counts: counts, output_file_id: output, error_file_id: errors } = batch;
  const endedAt = batch.completed_at ?? batch.expired_at ?? batch.cancelled_at ?? batch.created_at;
  if (Date.now() / 1000 > endedAt + FILES_WITHIN_S) return false;
  if (counts?.completed && !output) return true;
  return status === 'completed' && !errors && (!output || Boolean(counts?.failed));
}

function responseIn({ response, error }: z.infer<typeof resultSchema>): HttpResponse | undefined {
  if (response) {
    // Some servers give the body as a string of JSON.
    const body = typeof response.body === 'string' ? response.body : JSON.stringify(response.body ?? { error });
    return { status: response.status_code, headers: {}, body };
  }
  if (!error || NOT_RUN.includes(String(error.code))) return undefined;
  // As with an error inside a stream, only the error itself can say what its status is.
  return { status: 200, headers: {}, body: JSON.stringify({ error }) };
}
