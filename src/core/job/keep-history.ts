import { fieldError } from '../errors.js';

export const KEEP_HISTORY = ['all', 'flagged', 'none'] as const;

/** Which of a batch's finished rows stay in Temporal, once the run store holds them. */
export type KeepHistory = (typeof KEEP_HISTORY)[number];

export function assertKeepHistory(given: unknown): void {
  if (given === undefined || KEEP_HISTORY.includes(given as KeepHistory)) return;
  throw fieldError(['keepHistory'], `--keep-history cannot be ${JSON.stringify(given)}. Give all, flagged or none.`);
}
