import { BlockList, isIP } from 'node:net';
import type { ConnectionOptions } from '@temporalio/client';
import type { ProxyConfig } from '@temporalio/worker';
import { SetupError } from '../core/errors.js';
import type { Environment } from '../files/folders.js';

/** In gRPC's order, with the capitals that Temporal's CLI reads too. */
const PROXY_VARIABLES = ['grpc_proxy', 'https_proxy', 'HTTPS_PROXY', 'http_proxy'];
const NEVER_PROXIED = ['localhost', '127.0.0.0/8', '::1'];
const TEMPORAL_PORT = '7233';

/** The proxy through which a cluster is reached, if any. Clients and workers both use this choice. */
export function proxyFor(address: string, env: Environment): ProxyConfig | undefined {
  const variable = PROXY_VARIABLES.find((name) => env[name]);
  const exempt = (env.no_grpc_proxy || env.no_proxy || env.NO_PROXY || '').toLowerCase().match(/[^\s,]+/g) ?? [];
  if (!variable || [...NEVER_PROXIED, ...exempt].some((rule) => covers(rule, targetOf(address)))) return undefined;

  const value = env[variable] ?? '';
  const url = URL.parse(value.includes('://') ? value : `http://${value}`);
  // The value may hold a password, so the message leaves it out.
  if (url?.protocol !== 'http:') throw new SetupError(`${variable} is not written as http://host:port`);
  const [username, password] = [decodeURIComponent(url.username), decodeURIComponent(url.password)];
  return {
    type: 'http-connect',
    targetHost: `${url.hostname}:${url.port || 80}`,
    ...(username && { basicAuth: { username, password } }),
  };
}

/** Sends a client's connection through the proxy, or past any. grpc-js would choose by itself, and proxy loopback too. */
export function routeOf(address: string, proxy?: ProxyConfig): Pick<ConnectionOptions, 'address' | 'channelArgs'> {
  const ignoreVariables = { 'grpc.enable_http_proxy': 0 };
  if (!proxy) return { address, channelArgs: ignoreVariables };
  const { targetHost, basicAuth } = proxy;
  const { host } = targetOf(address);
  return {
    address: targetHost,
    channelArgs: {
      ...ignoreVariables,
      'grpc.default_authority': host,
      'grpc.http_connect_target': `dns:${host}`,
      ...(basicAuth && { 'grpc.http_connect_creds': `${basicAuth.username}:${basicAuth.password}` }),
    },
  };
}

function targetOf(address: string): URL {
  const target = new URL(`grpc://${address.toLowerCase()}`);
  target.port ||= TEMPORAL_PORT;
  return target;
}

/** A rule of `no_proxy` is `*`, an address, a block of addresses, or a domain with or without a port. */
function covers(rule: string, { host, hostname }: URL): boolean {
  const [network = '', bits] = rule.replace(/[[\]]/g, '').split('/');
  if (!isIP(network)) {
    const domain = rule.replace(/^\*?\./, '');
    return rule === '*' || [host, hostname].some((name) => name === domain || name.endsWith(`.${domain}`));
  }
  const [family, allBits] = isIP(network) === 4 ? (['ipv4', 32] as const) : (['ipv6', 128] as const);
  if (bits !== undefined && !(Number(bits) <= allBits)) return false;
  const block = new BlockList();
  block.addSubnet(network, Number(bits ?? allBits), family);
  return block.check(hostname.replace(/[[\]]/g, ''), family);
}
