import { stringify } from 'csv-stringify/sync';
import type { ComparedTask } from '../../core/compare/comparison.js';
import { distinctEntries, type Rating, textIdOf } from '../../core/compare/ratings.js';
import { InputError } from '../../core/errors.js';
import type { TextOptions } from '../../files/encoding.js';
import { readTable } from '../../files/table/read-table.js';

/** A table with the columns `text_id` and `rating`. A row with no rating is skipped. */
export async function readRatings(path: string, textOptions: TextOptions): Promise<Rating[]> {
  const { rows } = await readTable(path, { ...textOptions, wanted: ['text_id', 'rating'] }).catch((error) => {
    if (!(error instanceof InputError) || !error.message.includes('--template')) throw error;
    throw new InputError(`${path} needs the columns "text_id" and "rating". Start from a --rating-sheet.`);
  });
  const ratings = rows.flatMap(({ place, cells: { text_id: textId = '', rating: cell = '' } }) => {
    if (cell === '') return [];
    const rating = Number(cell.replace(',', '.'));
    if (Number.isFinite(rating)) return { textId, rating };
    throw new InputError(`${place}: the rating ${JSON.stringify(cell.slice(0, 40))} is no number. Give one, or none.`);
  });
  if (ratings.length === 0) throw new InputError(`${path} holds no rating. Fill in its column "rating".`);
  return ratings;
}

/** The results as CSV for people to rate, with no strategy's name and in an order that gives none away. */
export function ratingSheet(tasks: ComparedTask[]): string {
  const rows = tasks.flatMap((task) =>
    distinctEntries(task)
      .map((entry) => ({ id: textIdOf(task, entry), text: entry.text }))
      .sort((a, b) => (a.id < b.id ? -1 : 1))
      // Each cell opens with a label, so that a spreadsheet reads none as a formula.
      .map(({ id, text }, place) => [id, '', `Task ${task.row}:\n${task.task}`, `Text ${place + 1}:\n${text}`]),
  );
  return stringify([['text_id', 'rating', 'task', 'text'], ...rows], { bom: true, quoted: true });
}
