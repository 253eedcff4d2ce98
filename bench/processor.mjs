// Processor time and memory of other processes, from /proc. Linux only; elsewhere every figure is 0.
import { readFileSync } from 'node:fs';

const TICK_MS = 10;

function read(path) {
  try {
    return readFileSync(`/proc/${path}`, 'utf8');
  } catch {
    return '';
  }
}

/** User and system time so far, of all the process's threads. */
export function processorMs(pid) {
  const [user = 0, system = 0] = read(`${pid}/stat`).split(') ').at(-1).split(' ').slice(11, 13).map(Number);
  return (user + system) * TICK_MS;
}

export function statusField(pid, field) {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(`${pid}/status`))?.[1] ?? 0);
}

/** The resident megabytes of a command, of the server and of the server's supervisor. */
export function residentMegabytes(commandPid, serverPid) {
  return [commandPid, serverPid, statusField(serverPid, 'PPid')].map((pid) =>
    Math.round(statusField(pid, 'VmRSS') / 1024),
  );
}
