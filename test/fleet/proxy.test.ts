import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { proxyFor } from '../../src/temporal/proxy.js';
import { TASK, until, useLab } from '../support/lab.js';
import { slowCases, slowTest } from '../support/slow.js';

const lab = useLab();
const RUN = ['run', '--task', TASK, '--strategy', 'single'];
/** No resolver knows this name, so only the proxy can reach it. */
const CLUSTER = 'temporal.office.test:7233';
const NO_PROXY = Object.fromEntries(
  ['grpc_proxy', 'https_proxy', 'HTTPS_PROXY', 'http_proxy', 'no_proxy', 'NO_PROXY'].map((name) => [name, '']),
);

/** A CONNECT proxy that leads to one loopback port, for those who give the password. It records every request. */
async function startProxy(port) {
  const requests = [];
  const sockets = [];
  const server = createServer((request, response) => {
    requests.push(request.url);
    response.writeHead(502).end();
  });
  server.on('connect', (request, socket) => {
    requests.push(request.url);
    sockets.push(socket.on('error', () => {}));
    if (!port || request.headers['proxy-authorization'] !== `Basic ${btoa('ada:p@ss word')}`)
      return socket.end('HTTP/1.1 407 Proxy Authentication Required\r\n\r\n');
    const onward = connect(port, '127.0.0.1', () => {
      socket.write('HTTP/1.1 200 OK\r\n\r\n');
      socket.pipe(onward).pipe(socket);
    });
    sockets.push(onward.on('error', () => socket.destroy()));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    server.close();
  });
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://ada:p%40ss%20word@${host}`, requests };
}

slowTest('the embedded server is never proxied', async () => {
  const [model, { url, requests }] = await Promise.all([lab.model(() => 'Closed.'), startProxy()]);
  const proxies = { ...NO_PROXY, grpc_proxy: url, https_proxy: url, HTTPS_PROXY: url, http_proxy: url };
  expect(await lab.cli(RUN, { ...model.env, ...proxies })).toMatchObject({ status: 0, stdout: 'Closed.\n' });
  expect(requests).toEqual([]);
});

test.each(['https_proxy', ...slowCases('grpc_proxy', 'HTTPS_PROXY')])(
  'a worker and a client reach a cluster through %s',
  async (variable) => {
    const { connectionOptions, namespace } = await lab.client().session.cluster();
    const proxy = await startProxy(Number(connectionOptions.address.split(':')[1]));
    const model = await lab.model(() => 'Closed.');
    const env = {
      ...model.env,
      ...NO_PROXY,
      [variable]: proxy.url,
      TEMPORAL_ADDRESS: CLUSTER,
      TEMPORAL_NAMESPACE: namespace,
      AUTOREASON_HOME: join(lab.folder, `office-${variable}`),
      AUTOREASON_TASK_QUEUE: variable,
    };
    const worker = lab.start(['worker'], env);
    onTestFinished(() => worker.child.kill('SIGKILL'));
    await until(() => worker.output.stderr.includes('Serving') || worker.child.exitCode !== null);
    expect(worker.output.stderr).toContain('Serving');
    expect(await lab.cli(RUN, env)).toMatchObject({ status: 0, stdout: 'Closed.\n' });
    expect(new Set(proxy.requests)).toEqual(new Set([CLUSTER]));
  },
);

slowTest('a proxy that refuses is named, and its password is not', async () => {
  const proxy = await startProxy();
  const { status, stderr } = await lab.cli(['list'], {
    ...NO_PROXY,
    https_proxy: proxy.url,
    TEMPORAL_ADDRESS: CLUSTER,
  });
  expect([status, stderr]).toEqual([1, expect.stringMatching(`through the proxy ${proxy.host}.*no_proxy`)]);
  expect(stderr).not.toMatch(/p(@|%40)ss/);
});

test.each([
  ['localhost:7233', '', false],
  ['127.0.0.2', '', false],
  ['[::1]:7233', '', false],
  ['temporal.office.test', 'a.test, .Office.test', false],
  ['temporal.office.test', '*.office.test', false],
  ['temporal.office.test', 'temporal.office.test:7233', false],
  ['temporal.office.test', '*', false],
  ['192.0.2.7:7233', '192.0.2.0/24', false],
  ['[2001:db8::7]:7233', '2001:db8::/32', false],
  ['temporal.office.test', 'fice.test,temporal.office.test:443,192.0.2.0/24,192.0.2.0/99', true],
  ['192.0.3.7:7233', '192.0.2.0/24', true],
])('%s with no_proxy "%s" is proxied: %s', (address, NO_PROXY, isProxied) => {
  expect(proxyFor(address, { HTTPS_PROXY: 'proxy.test', NO_PROXY })).toEqual(
    isProxied ? { type: 'http-connect', targetHost: 'proxy.test:80' } : undefined,
  );
});

test('a proxy that is not HTTP is refused by its variable', () => {
  expect(() => proxyFor(CLUSTER, { https_proxy: 'socks5://proxy.test' })).toThrow('https_proxy is not written as');
});
