import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import { InMemorySpanExporter, SimpleSpanProcessor, TracerProvider } from '@opentelemetry/sdk-trace';
import getPort from 'get-port';
import { expect, onTestFinished, test } from 'vitest';
import { IN_BATCHES, MODEL, openShop } from '../batch-tier/support.js';
import { latch, TASK, until, useLab } from '../support/lab.js';
import { billingModel, costOf, PRICES } from './billing.js';

const lab = useLab();
const config = { prices: PRICES };
const SINGLE = { task: TASK, strategy: 'single', model: 'small' };

/** Takes OTLP over HTTP, and keeps each request. */
async function startReceiver(status = 200) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await buffer(request) });
    response.writeHead(status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const spans = () =>
    requests
      .flatMap(({ body }) => JSON.parse(body).resourceSpans)
      .flatMap(({ scopeSpans }) => scopeSpans.flatMap(({ spans }) => spans));
  return { url: `http://127.0.0.1:${server.address().port}`, requests, spans };
}

const attributeOf = (span, name) => Object.values(span.attributes.find(({ key }) => key === name).value)[0];

test("a program's SDK gets a run's spans as one trace, across continue-as-new, with no text", async () => {
  const exporter = new InMemorySpanExporter();
  trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [new SimpleSpanProcessor({ exporter })] }));
  onTestFinished(() => trace.disable());
  const refusal = { status: 429, headers: { 'retry-after-ms': '1' }, body: { error: { message: TASK } } };
  const hold = latch();
  const { bill, ...model } = await billingModel(lab, { fault: ({ index }) => (index === 0 ? refusal : hold.opened) });
  const client = lab.client(model.env, { config });
  const run = await client.start({ task: TASK, model: 'openai:small', maxPasses: 2 }, { id: 'sdk' });
  const workflow = (await client.session.cluster()).client.workflow.getHandle('sdk');
  const { runId } = await workflow.describe();
  // Large signals that the run ignores make it continue as new.
  while ((await workflow.describe()).historySize <= 16_000_000) await workflow.signal('padding', 'x'.repeat(1_900_000));
  hold.open();
  const { usage } = await run.result();
  expect((await workflow.describe()).runId).not.toBe(runId);
  await client.close();

  const spans = exporter.getFinishedSpans();
  const [refused, ...answered] = spans.filter(({ name }) => name === 'chat small');
  const root = spans.find(({ name }) => name === 'invoke_workflow autoreason');
  expect([spans.length, answered.length]).toEqual([bill.length + 2, bill.length]);
  expect([root.parentSpanContext, root.attributes['autoreason.run.calls']]).toEqual([undefined, bill.length]);
  expect(new Set(spans.map((span) => span.spanContext().traceId))).toEqual(new Set([runId.replaceAll('-', '')]));
  for (const span of [refused, ...answered]) {
    expect([span.kind, span.parentSpanContext.spanId]).toEqual([SpanKind.CLIENT, root.spanContext().spanId]);
    expect(span.attributes).toMatchObject({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'openai',
      'gen_ai.request.model': 'small',
      'server.address': '127.0.0.1',
      'autoreason.run.id': 'sdk',
    });
  }
  expect([refused.status.code, refused.attributes['error.type']]).toEqual([SpanStatusCode.ERROR, 'rate-limited']);
  const sum = (name) => answered.reduce((total, { attributes }) => total + attributes[name], 0);
  expect([sum('gen_ai.usage.input_tokens'), sum('gen_ai.usage.output_tokens'), sum('autoreason.call.cost')]).toEqual([
    usage.inputTokens,
    usage.outputTokens,
    expect.closeTo(costOf(bill), 9),
  ]);
  expect(JSON.stringify(spans.map(({ attributes, status }) => [attributes, status]))).not.toMatch(/notice|Simulated/);
});

test('a command sends protobuf by default, before it exits', async () => {
  const [receiver, model] = await Promise.all([startReceiver(), lab.model()]);
  const { status } = await lab.cli(['run', '--task', TASK, '--strategy', 'single', '--id', 'sent'], {
    ...model.env,
    OTEL_EXPORTER_OTLP_ENDPOINT: `${receiver.url}/`,
    OTEL_SERVICE_NAME: 'copy-desk',
  });
  const [{ url, headers }] = receiver.requests;
  expect([status, url, headers['content-type']]).toEqual([0, '/v1/traces', 'application/x-protobuf']);
  const sent = receiver.requests.map(({ body }) => body).join();
  for (const text of ['copy-desk', 'chat scripted', 'invoke_workflow single']) expect(sent).toContain(text);
  expect(sent).not.toMatch(/notice|Simulated/);
});

test("a worker's metrics and spans count live and batch-tier calls, with their text if it is asked for", async () => {
  const [receiver, port, shop] = await Promise.all([startReceiver(), getPort(), openShop('chat')]);
  const env = { AUTOREASON_TASK_QUEUE: 'metered' };
  const path = lab.write('shop.yaml', JSON.stringify(shop.config));
  const worker = lab.start(['worker', '--config', path, '--metrics-port', String(port)], {
    ...env,
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${receiver.url}/own/path`,
    OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json',
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=copy%20desk',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  });
  await until(() => worker.output.stderr.includes('Serving'));
  const client = lab.client(env, { config: shop.config });
  const request = { task: shop.account.task, strategy: 'single', model: MODEL };
  const since = new Date();
  for (const tier of [IN_BATCHES, { serviceTier: 'flex' }, {}]) await client.run({ ...request, ...tier });
  const { bill } = shop.account;
  expect((await client.spend({ since })).total).toEqual({ calls: 3, cost: expect.closeTo(bill, 9) });

  const lines = (await (await fetch(`http://127.0.0.1:${port}/metrics`)).text()).split('\n');
  const counted = (name) =>
    lines
      .filter((line) => line.startsWith(name) && line.includes(`model="${MODEL}"`) && line.includes('provider="shop"'))
      .reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
  expect(counted('autoreason_calls')).toBe(3);
  expect(counted('autoreason_tokens')).toBeGreaterThan(0);
  expect(counted('autoreason_cost_nanodollars') / 1e9).toBeCloseTo(bill, 8);

  worker.child.kill('SIGTERM');
  await worker.done;
  expect(receiver.requests[0]).toMatchObject({ url: '/own/path', headers: { 'x-team': 'copy desk' } });
  const calls = receiver.spans().filter(({ name }) => name === 'chat model');
  const roots = receiver.spans().filter(({ parentSpanId }) => !parentSpanId);
  expect(calls.map(({ traceId, parentSpanId }) => [traceId, parentSpanId])).toEqual(
    roots.map(({ traceId, spanId }) => [traceId, spanId]),
  );
  expect([calls.length, attributeOf(calls[0], 'autoreason.call.service_tier')]).toEqual([3, 'batch']);
  expect(JSON.parse(attributeOf(calls[0], 'gen_ai.input.messages'))).toEqual([
    { role: 'user', parts: [{ type: 'text', content: shop.account.calls[0].prompt }] },
  ]);
  expect(attributeOf(calls[0], 'gen_ai.output.messages')).toContain('Simulated draft');
});

test.each([
  ['a collector that refuses', {}, /did not take them/],
  ['gRPC', { OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, /to http\/protobuf or http\/json/],
])('%s gives one warning, and the runs end well', async (_, settings, warning) => {
  const [receiver, model] = await Promise.all([startReceiver(403), lab.model()]);
  const lines = [];
  const env = { ...model.env, OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url, ...settings };
  const client = lab.client(env, { config, log: (line) => lines.push(line) });
  for (const _ of [1, 2]) expect((await client.run(SINGLE)).status).toBe('completed');
  await client.close();
  expect(lines.filter((line) => line.includes('Traces'))).toEqual([expect.stringMatching(warning)]);
});
