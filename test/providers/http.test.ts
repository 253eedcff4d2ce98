import { once } from 'node:events';
import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import getPort from 'get-port';
import OpenAI from 'openai';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { resolveProviders } from '../../src/config/providers.js';
import { Endpoints } from '../../src/providers/endpoints.js';
import { agentFor, Exchange, plainFetch } from '../../src/providers/http.js';
import { attempt } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const completion = (content) => JSON.stringify({ choices: [{ finish_reason: 'stop', message: { content } }] });

async function serve(respond = (response) => response.end(completion('OK')), port = 0) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers);
    request.resume().on('end', () => respond(response));
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}`, requests, close };
}

async function call(baseUrl, settings = {}) {
  const endpoints = new Endpoints(resolveProviders({ own: { baseUrl, ...settings } }, {}), { env: {} });
  return attempt(await endpoints.of('own:m'));
}

test('a request that never went out is not billable', async () => {
  const [open, closed] = [await serve(), await serve()];
  closed.close();
  const attempts = [
    await call(closed.url),
    await call(open.url.replace('http', 'https')),
    await call(open.url, { headers: { 'x-team': 'two\nlines' } }),
  ];
  const unsent = { kind: 'outage', billable: false, message: expect.stringContaining('cannot be reached') };
  expect(attempts).toMatchObject([unsent, unsent, unsent]);
  expect([attempts[0].message, open.requests]).toEqual([expect.stringContaining('(ECONNREFUSED)'), []]);
});

test.each([200, 500])('a %i that is cut within its body is billable', async (status) => {
  const { url } = await serve((response) =>
    response.writeHead(status, { 'content-length': 99 }).write('{"', () => response.destroy()),
  );
  expect(await call(url)).toMatchObject({ kind: 'outage', billable: true });
});

test.each([200, 500])('the deadline ends a %i whose body stalls, even after a garbage collection', async (status) => {
  setFlagsFromString('--expose-gc');
  const collector = setInterval(runInNewContext('gc'), 100);
  onTestFinished(() => clearInterval(collector));
  const { url } = await serve((response) => response.writeHead(status).write('{"'));
  expect(await call(url, { callTimeout: '1s' })).toMatchObject({
    kind: 'outage',
    billable: true,
    message: expect.stringContaining('callTimeout'),
  });
});

test.each([302, 307, 407, 421])('a %i parks with its body, and the request is not sent again', async (status) => {
  const { url, requests } = await serve((response) => response.writeHead(status, { location: '/other' }).end('No.'));
  expect((await call(url)).obstacle).toMatchObject({
    cause: 'setup',
    message: expect.stringContaining(`answered ${status}: "No."`),
  });
  expect(requests).toHaveLength(1);
});

test.each([204, 205, 304, 999])('a %i, which `Response` restricts, is reported as it came', async (status) => {
  const { url } = await serve((response) => response.writeHead(status).end());
  expect(JSON.stringify(await call(url))).toContain(`answered ${status}`);
});

test('a port that the standard fetch refuses is reached', async ({ skip }) => {
  const blocked = [10080, 6000, 6566];
  const port = await getPort({ port: blocked, host: '127.0.0.1' });
  skip(!blocked.includes(port), 'Every blocked port is in use.');
  const { url } = await serve(undefined, port);
  expect((await call(url)).result.answer).toBe('OK');
});

test('a configured host header is sent', async () => {
  const { url, requests } = await serve();
  await call(url, { headers: { Host: 'models.test' } });
  expect(requests).toMatchObject([{ host: 'models.test' }]);
});

test('the library reads an event stream as it arrives, and closes it on leaving', async () => {
  let open;
  const { url } = await serve((response) => {
    open = response.writeHead(200, { 'content-type': 'text/event-stream; charset=utf-8', 'x-request-id': 'r1' });
    open.write('data: {"id":"first"}\n\n');
  });
  const { data, response } = await new OpenAI({ baseURL: url, apiKey: 'unused', fetch: plainFetch }).chat.completions
    .create({ model: 'm', messages: [], stream: true }, { fetchOptions: { exchange: new Exchange(agentFor(url)) } })
    .withResponse();
  expect([response.status, response.headers.get('x-request-id')]).toEqual([200, 'r1']);
  const closed = once(open, 'close');
  const ids = [];
  for await (const { id } of data) {
    if (ids.push(id) === 2) break;
    open.write('data: {"id":"second"}\n\n');
  }
  await closed;
  expect(ids).toEqual(['first', 'second']);
});

test('an event stream is held to the bound, and is billable if cut', async () => {
  const stream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });
  const long = await serve((response) => stream(response).end(Buffer.alloc(17_000_000, 'x')));
  const cut = await serve((response) => stream(response).write('data: ', () => response.destroy()));
  expect((await call(long.url)).result.obstacle.message).toContain('over 16 MB');
  expect(await call(cut.url)).toMatchObject({ kind: 'outage', billable: true });
});

test.each([200, 500])('reading a %i stops at 16 MB', async (status) => {
  const { url } = await serve((response) => response.writeHead(status).end(Buffer.alloc(17_000_000, 'x')));
  expect((await call(url)).result.obstacle.message).toContain('over 16 MB');
});

test('a compressed body is not inflated past that bound', async () => {
  const body = gzipSync(completion('x'.repeat(17_000_000)));
  const { url } = await serve((response) => response.writeHead(200, { 'content-encoding': 'gzip' }).end(body));
  expect(await call(url)).toMatchObject({ kind: 'outage', message: expect.stringContaining('answered 200') });
});

test("the library's variables add no header, and loopback is not proxied", async () => {
  const [{ url, requests }, proxy] = [await serve(), await serve()];
  for (const name of ['API_KEY', 'ADMIN_KEY', 'ORG_ID', 'PROJECT_ID']) vi.stubEnv(`OPENAI_${name}`, 'leak');
  vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'x-team: leak');
  vi.stubEnv('http_proxy', proxy.url);
  vi.stubEnv('no_proxy', '');
  expect((await call(url, { headers: { 'User-Agent': 'mine' } })).kind).toBe('answered');
  expect([requests[0]['user-agent'], proxy.requests]).toEqual(['mine', []]);
  expect(JSON.stringify(requests)).not.toMatch(/leak|authorization|stainless/);
});

test('a proxy variable that is no address is named', async () => {
  vi.stubEnv('https_proxy', 'not an address');
  const endpoints = new Endpoints(resolveProviders({}, {}), { env: {} });
  await expect(endpoints.of('m')).rejects.toThrow('https_proxy or http_proxy is not an address');
});
