import { fieldError, type InputError } from '../errors.js';
import { hash } from '../random.js';

export function checkedId(id: string): string {
  if (/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,99}$/u.test(id)) return id;
  throw fieldError(
    ['id'],
    `${JSON.stringify(id.slice(0, 120))} cannot be an id. Use up to 100 letters, digits, dots, dashes and underscores, starting with a letter or digit.`,
  );
}

/** A few words of a text, fit to start an id. */
export function slug(text: string): string {
  const words =
    text
      .slice(0, 200)
      .normalize('NFKD')
      .toLowerCase()
      .match(/[a-z0-9]+/g) ?? [];
  return words.slice(0, 4).join('-').slice(0, 32).replace(/-$/, '') || 'run';
}

export function rowRunId(batchId: string, key: number | string): string {
  return `${batchId}/${key}`;
}

/** The id of the job that a run belongs to: its batch's, or its own. */
export function jobIdOf(id: string): string {
  return id.split('/')[0] ?? id;
}

/** A hash of each part of a request. Only what the user gave counts, so a release with other defaults agrees. */
export function fingerprintOf(request: object): Record<string, number> {
  const sorted = (_: string, value: unknown): unknown =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  const given = Object.entries(request).filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([key, value]) => [key, hash(JSON.stringify(value, sorted))]));
}

export function assertSameRequest(id: string, stored: Record<string, number>, given: Record<string, number>): void {
  const differing = Object.keys({ ...stored, ...given }).filter((key) => stored[key] !== given[key]);
  if (differing.length === 0) return;
  throw idTaken(
    `The id ${id} is taken by a job with other input (${differing.join(', ')}). Choose another --id, or go on with "autoreason resume ${id}" or "autoreason extend ${id}".`,
  );
}

export function idTaken(message: string): InputError {
  return fieldError(['id'], message, 'id-taken');
}
