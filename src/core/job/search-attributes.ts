import { type Models, modelsOf } from '../settings/models.js';
import type { JobHeader } from './record.js';
import { tagList } from './tags.js';

const keyword = (name: string): { name: string; type: 'KEYWORD' } => ({ name, type: 'KEYWORD' });

/** The keys by which Temporal's UI and CLI find a job or a row. A workflow has them only if its cluster knows them all. */
export const SEARCH_KEYS = {
  status: keyword('AutoreasonStatus'),
  strategy: keyword('AutoreasonStrategy'),
  model: keyword('AutoreasonModel'),
  batch: keyword('AutoreasonBatch'),
  row: keyword('AutoreasonRow'),
  tags: { name: 'AutoreasonTags', type: 'KEYWORD_LIST' },
} as const;

export type SearchAttribute =
  { key: ReturnType<typeof keyword>; value: string } | { key: (typeof SEARCH_KEYS)['tags']; value: string[] };

/** Temporal's SQL stores hold no longer keyword. */
const MOST_CHARACTERS = 255;

/** `model` is the author's. A row has its batch's id and its own; any other job has neither. */
export function searchAttributesOf(
  { status, strategy, tags }: Pick<JobHeader, 'status' | 'strategy' | 'tags'>,
  models: Models,
  place: { batch?: string; row?: string } = {},
): SearchAttribute[] {
  const values = { status, strategy, model: modelsOf(models, 'author')[0], ...place };
  const keywords = Object.entries(values).flatMap(([name, value]) =>
    value
      ? { key: SEARCH_KEYS[name as keyof typeof values], value: [...value].slice(0, MOST_CHARACTERS).join('') }
      : [],
  );
  return tags ? [...keywords, { key: SEARCH_KEYS.tags, value: tagList(tags) }] : keywords;
}
