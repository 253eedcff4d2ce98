import type { z } from 'zod';
import { InputError } from '../errors.js';

/** Parses what a user gave, or throws one line that names `source`, the key and the remedy. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues as [z.core.$ZodIssue];
  if (issue.code === 'unrecognized_keys') {
    const key = [...issue.path, issue.keys[0]].join('.');
    throw new InputError(
      `${source}: unknown key "${key}". Remove it or fix its spelling; docs/settings.md lists the keys.`,
    );
  }
  const place = issue.path.length > 0 ? `${issue.path.join('.')}: ` : '';
  const sentence = issue.message.endsWith('.') ? issue.message : `${issue.message}. Change that value.`;
  throw new InputError(`${source}: ${place}${sentence}`);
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
