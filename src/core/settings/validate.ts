import type { z } from 'zod';
import { InputError, type Issue } from '../errors.js';

const REMEDY = 'Remove it or fix its spelling; docs/settings.md lists the keys.';
const UNKNOWN = `Unknown key. ${REMEDY}`;

/** Parses what a user gave, or throws one line that names `source`, the first bad key and the remedy. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const issues = parsed.error.issues.flatMap(({ path: given, ...issue }): Issue[] => {
    const path = given.map((part) => (typeof part === 'number' ? part : String(part)));
    if (issue.code === 'unrecognized_keys')
      return issue.keys.map((key) => ({ path: [...path, key], message: UNKNOWN }));
    return [{ path, message: issue.message.endsWith('.') ? issue.message : `${issue.message}. Change that value.` }];
  });
  const [{ path, message }] = issues as [Issue];
  const place = path.join('.');
  const fault = message === UNKNOWN ? `unknown key "${place}". ${REMEDY}` : `${place && `${place}: `}${message}`;
  throw new InputError(`${source}: ${fault}`, { issues });
}

/** Names the first key or choice in a value that the schema does not know, and that a later release may have added. */
export function unknownPart(schema: z.ZodType, value: unknown): string | undefined {
  for (const issue of schema.safeParse(value, { reportInput: true }).error?.issues ?? []) {
    if (issue.code === 'unrecognized_keys') return `the setting "${[...issue.path, issue.keys[0]].join('.')}"`;
    if (issue.code === 'invalid_value' || (issue.code === 'invalid_union' && typeof issue.input === 'object')) {
      return `the value ${JSON.stringify(issue.input)?.slice(0, 80)} of "${issue.path.join('.')}"`;
    }
  }
  return undefined;
}
