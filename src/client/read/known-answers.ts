import type { BatchHeader } from '../../core/job/batch.js';
import type { RowResult, Score } from '../../core/job/export.js';
import { ANSWER_UNDECIDED } from '../../core/job/warnings.js';
import { hasText } from '../../files/table/table.js';
import { type Layout, Manifest, type StoredRow } from '../../store/manifest.js';
import { RowStates } from '../../store/row-states.js';
import type { RunStore } from '../../store/store.js';
import { ownSettings } from '../row-settings.js';

/**
 * A row's result, marked against its known answer if it has one. Rows are marked as they are read, so the answers need
 * never leave this machine, and a reviewer's edit or a corrected answer counts at once.
 */
export async function markedResult(states: RowStates, row: StoredRow, layout?: Layout): Promise<RowResult | null> {
  const result = states.result(row);
  const known = layout?.answerColumn === undefined ? undefined : row.cells?.[layout.answerColumn];
  if (!result || !layout || !row.cells || !known || !hasText(known)) return result;
  if (result.text === null) return { ...result, correct: false };
  const { matchResult } = await import('../../tools/answers/match.js');
  const verdict = matchResult(result.text, known, ownSettings(layout, row.cells).task, result.stopReason);
  const warnings = verdict === 'unknown' ? [...result.warnings, ANSWER_UNDECIDED] : result.warnings;
  return { ...result, correct: verdict === 'same', warnings };
}

/** By run id, the marks of the rows that have ended. Undefined if the batch has no known answers. */
export async function marksOf(store: RunStore, header: BatchHeader): Promise<Marks | undefined> {
  const manifest = new Manifest(store, header.id);
  const layout = manifest.input()?.layout;
  if (layout?.answerColumn === undefined) return undefined;
  const states = new RowStates(store, header);
  const marks: Marks = { byRun: new Map(), score: { correct: 0, marked: 0, undecided: 0 } };
  for await (const row of manifest.rows()) {
    const result = await markedResult(states, row, layout);
    if (result?.correct === undefined) continue;
    marks.byRun.set(result.runId, result.correct);
    marks.score.marked++;
    marks.score.correct += Number(result.correct);
    marks.score.undecided += Number(result.warnings.includes(ANSWER_UNDECIDED));
  }
  return marks;
}

export interface Marks {
  byRun: Map<string, boolean>;
  score: Score;
}
