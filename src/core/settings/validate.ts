import type { z } from 'zod';
import { InputError } from '../errors.js';

/** Parses what a user gave, or throws one line that names `source`, the key and the mend. */
export function validate<Schema extends z.ZodType>(schema: Schema, value: unknown, source: string): z.output<Schema> {
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues as [z.core.$ZodIssue];
  if (issue.code === 'unrecognized_keys') {
    const key = [...issue.path, issue.keys[0]].join('.');
    throw new InputError(
      `${source}: unknown key "${key}". Remove it or mend its spelling; docs/settings.md lists the keys.`,
    );
  }
  const place = issue.path.length > 0 ? `${issue.path.join('.')}: ` : '';
  const sentence = issue.message.endsWith('.') ? issue.message : `${issue.message}. Change that value.`;
  throw new InputError(`${source}: ${place}${sentence}`);
}
