import { createHash, timingSafeEqual } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { isIPv4, isIPv6 } from 'node:net';
import { InputError } from '../core/errors.js';

export interface Access {
  /** The address to listen on. */
  host: string;
  /** Further names by which callers may reach the server, such as a proxy's. */
  allowedHosts: string[];
  /** If set, every request needs it, on loopback too. */
  token?: string;
}

export interface Refusal {
  status: number;
  message: string;
}

const LOOPBACK_NAMES = ['localhost', '127.0.0.1', '[::1]'];

/** Gives the check that each request must pass. It throws if the server must not listen at all. */
export function guardFor({ host, allowedHosts, token }: Access): (request: IncomingMessage) => Refusal | undefined {
  const isLoopback = LOOPBACK_NAMES.includes(bracketed(host)) || (isIPv4(host) && host.startsWith('127.'));
  if (!isLoopback && !token) {
    throw new InputError(
      `Other machines could reach --host ${JSON.stringify(host)}, and spend your keys. Set AUTOREASON_MCP_TOKEN to a long random secret, or leave --host out.`,
    );
  }
  const names = [...LOOPBACK_NAMES, ...[host, ...allowedHosts].map(hostnameOf)];

  return ({ headers, socket }) => {
    // A page that rebinds its own name to this address still sends that name, in Host and in Origin.
    const arrivedAt = bracketed(socket.localAddress?.replace(/^::ffff:/, '') ?? '');
    const isOurs = (url: string): boolean => URL.canParse(url) && [...names, arrivedAt].includes(new URL(url).hostname);
    if (!isOurs(`http://${headers.host ?? ''}`))
      return { status: 403, message: 'That Host is not allowed. The operator can add it with --allow-host.' };
    if (headers.origin !== undefined && !isOurs(headers.origin))
      return { status: 403, message: 'That Origin is not allowed. The operator can add it with --allow-host.' };
    const given = /^Bearer +(.+)$/i.exec(headers.authorization ?? '')?.[1] ?? '';
    if (token && !timingSafeEqual(digest(given), digest(token)))
      return { status: 401, message: 'The token is missing or wrong. Send it as "Authorization: Bearer TOKEN".' };
    return undefined;
  };
}

/** A host as it stands in a URL. */
export function bracketed(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

function hostnameOf(host: string): string {
  const url = `http://${bracketed(host)}`;
  if (!host.includes('/') && URL.canParse(url)) return new URL(url).hostname;
  throw new InputError(`${JSON.stringify(host)} is no host. Give a name or an address alone, such as mcp.example.com.`);
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest();
}
