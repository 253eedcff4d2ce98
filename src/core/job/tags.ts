import { z } from 'zod';

/** A job's labels, by key. */
export type Tags = Record<string, string>;

/** Temporal allows a search attribute 2 KB. */
export const MOST_TAG_BYTES = 1500;

const key = z.string().regex(/^[\p{L}\p{N}_][\p{L}\p{N}_.:/-]{0,49}$/u);
const value = z.string().regex(/^[^\p{Cc}]+$/u);
const FORM = 'Write a tag as KEY=VALUE, with one word of up to 50 characters for the key';
const isPair = (text: string): boolean => {
  const [name, content] = split(text);
  return key.safeParse(name).success && value.safeParse(content).success;
};
const pair = z.string().refine(isPair, FORM);

const hasOneValueEach = (given: unknown): boolean =>
  !Array.isArray(given) || new Set(given).size === new Set(given.map((text) => split(text)[0])).size;

export const tagSchema = z
  .union([pair, z.array(pair), z.record(key, z.union([value, z.number()]))], `${FORM}.`)
  .refine(hasOneValueEach, 'A key has one value, and one is given two. Leave one out, or give it another key.');

export function tagsOf(given: z.infer<typeof tagSchema> = {}): Tags {
  const entries = typeof given === 'string' || Array.isArray(given) ? [given].flat().map(split) : Object.entries(given);
  return Object.fromEntries(entries.map(([name, content]) => [name, String(content)]));
}

/** Each tag as `KEY=VALUE`. */
export function tagList(tags: Tags = {}): string[] {
  return Object.entries(tags).map((entry) => entry.join('='));
}

function split(text: string): [string, string] {
  const [name = '', ...rest] = text.split('=');
  return [name, rest.join('=')];
}
