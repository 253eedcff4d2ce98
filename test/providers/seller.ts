import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { defaultReply } from '../../src/testing/default-script.js';
import { readCall } from '../../src/testing/scripted-call.js';

/** Dollars for a million tokens, for every model. Flex and batches cost half. */
export const PRICE = { input: 2, cachedInput: 0.2, cacheWrite: 2.5, output: 10 };

const tokensOf = (text) => Math.ceil(Buffer.byteLength(text) / 4);

/**
 * A provider of Chat Completions and of Messages that keeps its own bill, with none of the product's code. Its caches
 * follow the documented rules: they match only at a breakpoint, have a minimum, and hold an entry only once the
 * response has begun. A prompt names its account.
 */
export async function startSeller() {
  const accounts = new Map();
  const server = createServer(async (request, response) => {
    const body = await json(request);
    const call = readCall(0, body, request.headers);
    const account = accounts.get(/Account (\d+)/.exec(call.prompt)[1]);
    const isMessages = request.url.endsWith('/v1/messages');
    const index = account.calls.push(call) - 1;
    const entry = entryFor(body, call.prompt);
    const cached = account.cache.get(entry?.key);
    const { tier = body.service_tier ?? 'default', fault } = (await account.script?.({ ...call, index })) ?? {};
    if (fault) return response.writeHead(fault.status, fault.headers).end(JSON.stringify(fault.body));

    const text = defaultReply(call, 1, 0);
    const [read, written] = !entry ? [0, 0] : cached ? [entry.tokens, 0] : [0, entry.tokens];
    if (cached) cached.reads++;
    if (written) {
      account.writes.push({ reads: 0 });
      account.cache.set(entry.key, account.writes.at(-1));
    }
    const used = {
      plain: tokensOf(call.prompt) - read - written,
      read,
      written,
      output: account.output ?? tokensOf(text),
    };
    const share = tier === 'flex' || request.headers['x-tier'] === 'batch' ? 0.5 : 1;
    account.billed.push(call);
    const input = used.plain * PRICE.input + read * PRICE.cachedInput + written * PRICE.cacheWrite;
    account.bill += ((input + used.output * PRICE.output) * share) / 1e6;
    account.listPrice += (tokensOf(call.prompt) * PRICE.input + used.output * PRICE.output) / 1e6;
    const [whole, events] = isMessages ? messageOf(text, used) : completionOf(text, used, tier);
    response
      .writeHead(200, { 'content-type': body.stream ? 'text/event-stream' : 'application/json' })
      .end(body.stream ? events : JSON.stringify(whole));
  });
  server.keepAliveTimeout = 120_000;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    baseUrl: `http://127.0.0.1:${server.address().port}/v1`,
    /** `script` may give a `fault`, or the `tier` that serves a call, with null for none. `output` fixes each reply's tokens. */
    open({ script, output, taskBytes = 6000 } = {}) {
      const name = String(accounts.size);
      const task = `Account ${name}. Write a notice in exactly 2 sections.`.padEnd(
        taskBytes,
        ' Keep to the house style.',
      );
      accounts.set(name, {
        task,
        script,
        output,
        calls: [],
        billed: [],
        cache: new Map(),
        writes: [],
        bill: 0,
        listPrice: 0,
      });
      return accounts.get(name);
    },
    close: () => server.close().closeAllConnections(),
  };
}

/** The prefix that a request reads or writes, if any. */
function entryFor(body, prompt) {
  const isGpt = body.model.includes('gpt-5.6');
  const [{ content }] = body.messages;
  const marked = Array.isArray(content) && content[0][isGpt ? 'prompt_cache_breakpoint' : 'cache_control'];
  const byDefault = isGpt && body.prompt_cache_options?.mode !== 'explicit';
  const prefix = byDefault ? prompt : marked ? content[0].text : '';
  if (tokensOf(prefix) < (body.model.includes('haiku') ? 4096 : 1024)) return undefined;
  const settings = [body.model, body.reasoning_effort, body.response_format, body.output_config, body.thinking];
  return { key: JSON.stringify([...settings, prefix]), tokens: tokensOf(prefix) };
}

function completionOf(content, { plain, read, written, output }, tier) {
  const usage = {
    prompt_tokens: plain + read + written,
    completion_tokens: output,
    prompt_tokens_details: { cached_tokens: read, cache_write_tokens: written },
  };
  const chunks = [
    { service_tier: tier, choices: [{ delta: { content }, finish_reason: 'stop' }] },
    { choices: [], usage },
  ];
  return [
    { service_tier: tier, choices: [{ message: { content }, finish_reason: 'stop' }], usage },
    [...chunks.map((chunk) => JSON.stringify(chunk)), '[DONE]'].map((data) => `data: ${data}\n\n`).join(''),
  ];
}

function messageOf(text, { plain, read, written, output }) {
  const usage = {
    input_tokens: plain,
    cache_read_input_tokens: read,
    cache_creation_input_tokens: written,
    output_tokens: output,
    service_tier: 'standard',
  };
  const message = { type: 'message', content: [{ type: 'text', text }], stop_reason: 'end_turn', usage };
  return [message, streamOf(eventsOf(message))];
}

/** A message as Anthropic streams it. */
export function eventsOf({ content, usage, stop_reason, stop_details }) {
  const blocks = content.flatMap((block, index) => {
    const field = ['text', 'thinking'].find((name) => name === block.type);
    const pieces = block[field]?.match(/.{1,40}/gsu) ?? [];
    return [
      { type: 'content_block_start', index, content_block: { ...block, ...(field && { [field]: '' }) } },
      ...pieces.map((piece) => ({
        type: 'content_block_delta',
        index,
        delta: { type: `${field}_delta`, [field]: piece },
      })),
      { type: 'content_block_stop', index },
    ];
  });
  const { output_tokens, output_tokens_details, ...input } = usage;
  return [
    { type: 'message_start', message: { content: [], stop_reason: null, usage: { ...input, output_tokens: 1 } } },
    { type: 'ping' },
    ...blocks,
    {
      type: 'message_delta',
      delta: { stop_reason, stop_details },
      usage: { input_tokens: null, cache_read_input_tokens: null, output_tokens, output_tokens_details },
    },
    { type: 'message_stop' },
  ];
}

export function streamOf(events) {
  return events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join('');
}
