import { once } from 'node:events';
import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { resolveProviders } from '../../src/config/providers.js';
import { Endpoints } from '../../src/providers/endpoints.js';
import { attempt } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const completion = (content) => JSON.stringify({ choices: [{ finish_reason: 'stop', message: { content } }] });

async function serve(respond = (response) => response.end(completion('OK'))) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request.headers);
    request.resume().on('end', () => respond(response));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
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

test.each([302, 307, 407, 421])('a %i parks, and the request is not sent again', async (status) => {
  const { url, requests } = await serve((response) => response.writeHead(status, { location: '/other' }).end('No.'));
  expect((await call(url)).obstacle).toMatchObject({
    cause: 'setup',
    message: expect.stringContaining(`answered ${status}`),
  });
  expect(requests).toHaveLength(1);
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
