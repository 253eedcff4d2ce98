// The Batch APIs of OpenAI and Anthropic, written from their documentation with none of the product's code.
// The benchmarks use it too.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

const now = () => Math.floor(Date.now() / 1000);
const jsonLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join('');
const refusal = (status, message, code) => ({
  status,
  body: { error: { type: 'invalid_request_error', message, code } },
});
const MISSING = refusal(404, 'There is no such object.');

/**
 * Runs each request of a batch against `upstream`, a live endpoint, with the header `x-tier: batch`. Live calls are
 * passed on as they are.
 *
 * `provider.onBatch(batch)` decides a new batch's fate, and by default is `batch.end()`.
 * `provider.onRequest(step, act)` stands around each request. `step` is upload, create, list, poll, cancel, results,
 * files, delete or live; `act()` does the request's work and gives its response. A response of null cuts the connection.
 */
export async function startBatchProvider(upstream) {
  const files = new Map();
  const batches = [];
  let serial = 0;

  const addFile = (content, filename, purpose) => {
    const file = { id: `file-${++serial}`, object: 'file', filename, purpose, created_at: now() };
    files.set(file.id, { file, content });
    return file;
  };

  const call = async (path, body, headers = {}) => {
    const response = await fetch(upstream + path, { method: 'POST', headers, body: JSON.stringify(body) });
    return { status: response.status, body: await response.text(), type: response.headers.get('content-type') };
  };

  function addBatch(api, requests, own = {}) {
    const batch = {
      api,
      id: `${api === 'openai' ? 'batch' : 'msgbatch'}_${++serial}`,
      requests,
      responses: new Map(),
      status: 'in_progress',
      createdAt: new Date(),
      ...own,
      /** Answers the first `count` requests. */
      async run(count = requests.length) {
        const path = api === 'openai' ? '/chat/completions' : '/messages';
        for (const { id, body } of requests.slice(0, count)) {
          if (!batch.responses.has(id)) batch.responses.set(id, await call(path, body, { 'x-tier': 'batch' }));
        }
      },
      async end(status = 'completed', count = status === 'completed' ? requests.length : 0) {
        await batch.run(count);
        if (api === 'openai') writeFiles(batch, status);
        Object.assign(batch, { status, endedAt: now() });
      },
      fail(code, message) {
        Object.assign(batch, { status: 'failed', errors: { data: [{ code, message, line: null, param: null }] } });
      },
    };
    batches.push(batch);
    setImmediate(() => provider.onBatch(batch));
    return batch;
  }

  function writeFiles(batch, status) {
    // Results come in no particular order.
    const lines = batch.requests.toReversed().map(({ id }) => {
      const response = batch.responses.get(id);
      if (!response) return { custom_id: id, response: null, error: { code: `batch_${status}`, message: 'Not run.' } };
      return {
        custom_id: id,
        response: { status_code: response.status, body: JSON.parse(response.body) },
        error: null,
      };
    });
    const fileOf = (some) => (some.length > 0 ? addFile(jsonLines(some), 'out.jsonl', 'batch_output').id : null);
    batch.outputFile = fileOf(lines.filter(({ response }) => response?.status_code === 200));
    batch.errorFile = fileOf(lines.filter(({ response }) => response?.status_code !== 200));
  }

  const answered = ({ responses }) => [...responses.values()].filter(({ status }) => status === 200).length;
  const isOpen = ({ status }) => status === 'in_progress' || status === 'cancelling';

  const openAiView = (batch) => ({
    id: batch.id,
    object: 'batch',
    status: batch.status,
    input_file_id: batch.inputFile,
    output_file_id: batch.outputFile ?? null,
    error_file_id: batch.errorFile ?? null,
    errors: batch.errors ?? null,
    created_at: Math.floor(batch.createdAt / 1000),
    [`${batch.status}_at`]: batch.endedAt,
    request_counts: {
      total: batch.requests.length,
      completed: answered(batch),
      failed: batch.responses.size - answered(batch),
    },
  });

  function anthropicView(batch) {
    const counts = { processing: batch.requests.length, succeeded: 0, errored: 0, canceled: 0, expired: 0 };
    for (const { result } of isOpen(batch) ? [] : anthropicResults(batch)) {
      counts.processing--;
      counts[result.type]++;
    }
    return {
      id: batch.id,
      type: 'message_batch',
      processing_status: { in_progress: 'in_progress', cancelling: 'canceling' }[batch.status] ?? 'ended',
      created_at: batch.createdAt.toISOString(),
      cancel_initiated_at: batch.status.startsWith('cancel') ? batch.createdAt.toISOString() : null,
      request_counts: counts,
    };
  }

  function anthropicResults({ requests, responses, status }) {
    return requests.toReversed().map(({ id }) => {
      const response = responses.get(id);
      const body = response && JSON.parse(response.body);
      if (!response) return { custom_id: id, result: { type: status === 'cancelled' ? 'canceled' : 'expired' } };
      const result = response.status === 200 ? { type: 'succeeded', message: body } : { type: 'errored', error: body };
      return { custom_id: id, result };
    });
  }

  /** Small pages, so that a client must turn them. */
  function page(items, query, cursor) {
    const start = query.has(cursor) ? items.findIndex(({ id }) => id === query.get(cursor)) + 1 : 0;
    const end = start + Math.min(Number(query.get('limit') ?? 20), provider.pageSize);
    return { body: { data: items.slice(start, end), has_more: end < items.length } };
  }

  const listed = (api) => batches.filter((batch) => batch.api === api && !batch.isDeleted).toReversed();
  const withBatch = (id, act) => {
    const batch = batches.find((one) => one.id === id && !one.isDeleted);
    return batch ? act(batch) : MISSING;
  };
  const viewOf = (batch) => ({ body: (batch.api === 'openai' ? openAiView : anthropicView)(batch) });
  const cancel = (batch) => {
    if (batch.status !== 'in_progress') return refusal(409, 'The batch cannot be cancelled.');
    batch.status = 'cancelling';
    setImmediate(() => provider.onCancel(batch));
    return viewOf(batch);
  };
  const hasBadIds = (requests) =>
    new Set(requests.map(({ id }) => id)).size < requests.length ||
    requests.some(({ id }) => !/^[\w-]{1,64}$/.test(id));

  const ROUTES = [
    [
      'upload',
      /^POST \/files$/,
      async ({ bytes, headers }) => {
        const form = await new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData();
        return { body: addFile(await form.get('file').text(), form.get('file').name, form.get('purpose')) };
      },
    ],
    [
      'files',
      /^GET \/files$/,
      ({ query }) => {
        const wanted = [...files.values()].filter(({ file }) => file.purpose === query.get('purpose'));
        return page(
          wanted.map(({ file }) => file),
          query,
          'after',
        );
      },
    ],
    ['results', /^GET \/files\/(.+)\/content$/, (_, id) => (files.has(id) ? { body: files.get(id).content } : MISSING)],
    ['delete', /^DELETE \/files\/(.+)$/, (_, id) => (files.delete(id) ? { body: { id, deleted: true } } : MISSING)],
    [
      'create',
      /^POST \/batches$/,
      ({ bytes }) => {
        const { input_file_id: inputFile, endpoint, completion_window } = JSON.parse(bytes);
        if (files.get(inputFile)?.file.purpose !== 'batch') return refusal(400, 'There is no such input file.');
        const lines = files
          .get(inputFile)
          .content.trimEnd()
          .split('\n')
          .map((line) => JSON.parse(line));
        const requests = lines.map(({ custom_id, body }) => ({ id: custom_id, body }));
        const isValid =
          completion_window === '24h' &&
          lines.every(({ method, url, body }) => method === 'POST' && url === endpoint && !body.stream) &&
          new Set(lines.map(({ body }) => body.model)).size === 1;
        if (!isValid || hasBadIds(requests)) return refusal(400, 'The batch is malformed.');
        return viewOf(addBatch('openai', requests, { inputFile }));
      },
    ],
    ['list', /^GET \/batches$/, ({ query }) => page(listed('openai').map(openAiView), query, 'after')],
    [
      'create',
      /^POST \/messages\/batches$/,
      ({ bytes, headers }) => {
        const requests = JSON.parse(bytes).requests.map(({ custom_id, params }) => ({ id: custom_id, body: params }));
        if (!headers['anthropic-version'] || hasBadIds(requests)) return refusal(400, 'The batch is malformed.');
        return viewOf(addBatch('anthropic', requests));
      },
    ],
    [
      'list',
      /^GET \/messages\/batches$/,
      ({ query }) => page(listed('anthropic').map(anthropicView), query, 'after_id'),
    ],
    [
      'results',
      /^GET \/messages\/batches\/(\w+)\/results$/,
      (_, id) => withBatch(id, (batch) => (isOpen(batch) ? MISSING : { body: jsonLines(anthropicResults(batch)) })),
    ],
    [
      'delete',
      /^DELETE \/messages\/batches\/(\w+)$/,
      (_, id) =>
        withBatch(id, (batch) => {
          if (isOpen(batch)) return refusal(400, 'The batch has not ended.');
          batch.isDeleted = true;
          return { body: { id } };
        }),
    ],
    ['poll', /^GET (?:\/messages)?\/batches\/(\w+)$/, (_, id) => withBatch(id, viewOf)],
    ['cancel', /^POST (?:\/messages)?\/batches\/(\w+)\/cancel$/, (_, id) => withBatch(id, cancel)],
    ['live', /^POST (\/chat\/completions|\/messages)$/, ({ bytes }, path) => call(path, JSON.parse(bytes))],
  ];

  const server = createServer(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, 'http://provider');
    const line = `${request.method} ${pathname.replace(/^\/v1/, '')}`;
    const bytes = await buffer(request).catch(() => null);
    const [step, pattern, work] = ROUTES.find(([, route]) => route.test(line)) ?? [];
    const act = () => work({ bytes, query, headers: request.headers }, pattern.exec(line)[1]);
    const answer = bytes && (step ? await provider.onRequest(step, act, request.headers) : MISSING);
    if (!answer) return response.destroy();
    const { status = 200, body, type = 'application/json' } = answer;
    response.writeHead(status, { 'content-type': type }).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');

  const provider = {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    batches,
    pageSize: 2,
    /** For a batch of another program's. */
    addBatch,
    onBatch: (batch) => batch.end(),
    onCancel: (batch) => batch.end('cancelled'),
    onRequest: (_step, act) => act(),
    /** The ids of the files, and of Anthropic's batches, that it still holds. */
    holdings: () => [...files.keys(), ...listed('anthropic').map(({ id }) => id)],
    close: () => server.close().closeAllConnections(),
  };
  return provider;
}
