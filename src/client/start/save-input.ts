import { resolve } from 'node:path';
import type { BatchHeader, BatchSpec } from '../../core/job/batch.js';
import { rowRunId } from '../../core/job/ids.js';
import { assertKeepHistory, type KeepHistory } from '../../core/job/keep-history.js';
import { isFinished } from '../../core/job/record.js';
import { asKnown, type KnownRow, matchRows, type RowMatch } from '../../core/job/row-matching.js';
import { outputKind } from '../../files/output/rows.js';
import type { Row, SheetPlace } from '../../files/table/table.js';
import { Manifest } from '../../store/manifest.js';
import { assertHasResults } from '../../store/missing-rows.js';
import { RowStates } from '../../store/row-states.js';
import { SectionPlans } from '../../store/section-plans.js';
import type { RunStore } from '../../store/store.js';
import { differences, ownSettings } from '../row-settings.js';
import type { Session } from '../session.js';
import type { BatchPlan } from './batch-plan.js';

/** Finds which rows are new and which have changed, and stores the input. It then empties the table, to free memory. */
export async function saveInput(
  { setup, store, connection, hosting }: Pick<Session, 'setup' | 'store' | 'connection' | 'hosting'>,
  id: string,
  existing: BatchHeader | null,
  { table, rows: inputRows, formerRows, spec, settings, sections }: BatchPlan,
  options: { path?: string; out?: string; rerunChanged?: boolean; keepHistory?: KeepHistory },
): Promise<RowMatch[]> {
  assertKeepHistory(options.keepHistory);
  const manifest = new Manifest(store, id);
  const { path, out, rerunChanged, keepHistory = manifest.input()?.keepHistory } = options;
  let rows = matchRows([], inputRows);
  const begun = new Map<number, KnownRow>();
  const applied = new Set<number>();
  if (existing) {
    const { syncPages } = await import('../hosting/pages.js');
    await syncPages(connection, store, existing);
    const known = manifest.knownRows();
    const states = new RowStates(store, existing);
    await hosting.syncRows(
      states,
      known.map(({ key }) => key),
    );
    if (!hosting.storesEveryRow && isFinished(existing.status)) assertHasResults(store, existing);
    for (const row of known) if (states.hasBegun(row.key)) begun.set(row.key, row);
    rows = matchRows(known, asKnown(known, inputRows, formerRows)).map((row, index) => {
      const before = begun.get(row.key);
      if (!row.changed || !before) return { ...row, changed: false };
      if (!holdsAccepted(store, rowRunId(id, row.key), table.rows[index])) return row;
      applied.add(row.key);
      return { ...row, hash: before.hash, changed: false };
    });
    const changed = rows.filter((row) => row.changed);
    let spareKey = [...known, ...rows].reduce((highest, { key }) => Math.max(highest, key), 0);
    if (changed.length > 0) setup.log(describeChanged(changed, rerunChanged));
    if (rerunChanged) rows = rows.map((row) => (row.changed ? { ...row, key: ++spareKey, changed: false } : row));
  }
  const { layout, columns, headers } = table;
  const { bytes, ...place } = table.workbook ?? {};
  const workbook = table.workbook && (place as SheetPlace);
  const outPath = out && resolve(out) + (outputKind(out) === 'folder' ? '/' : '');
  const stored = existing && settings.length > 0 ? store.spec<BatchSpec>(id) : undefined;
  const contents = table.rows.map((row, index) => {
    const frozen = settings[index]?.frozen;
    return { ...row, settings: stored ? over(stored, { ...spec, ...frozen }) : frozen };
  });
  const plans = new SectionPlans(store, id);
  for (const [index, row] of sections.length > 0 ? rows.entries() : []) {
    const { cells = {}, settings: frozen } = contents[index] ?? {};
    const { draft, ...own } = ownSettings(layout, cells);
    const planned = row.sections;
    // A row that has begun keeps its split. This machine may lack that, and can make it again only from the same text.
    row.sections = begun.get(row.key)?.sections ?? planned;
    const isOtherText = row.changed || applied.has(row.key) || row.sections !== planned;
    if (begun.has(row.key) && (plans.has(row.key) || isOtherText)) continue;
    await plans.save(row.key, { settings: frozen, own, sections: sections[index] ?? [] });
  }
  await manifest.saveInput(
    { layout, columns, headers, workbook, path, out: outPath, keepHistory, rows },
    contents,
    bytes,
  );
  table.rows = [];
  table.workbook = undefined;
  return rows;
}

/** Whether a row's file differs only because an accepted text was written over it. */
function holdsAccepted(store: RunStore, runId: string, row: Row | undefined): boolean {
  const saved = row?.source && row.cells.text?.trim();
  return (
    Boolean(saved) &&
    store.decisions(runId).some(({ decision, text }) => decision === 'accepted' && text?.trim() === saved)
  );
}

/** A row's settings in a batch that began with other rows, and so perhaps with another spec and fewer prices. */
function over(stored: BatchSpec, row: BatchSpec): Partial<BatchSpec> {
  const hasNewPrice = Object.keys(row.prices).some((model) => !Object.hasOwn(stored.prices, model));
  return { ...differences(row, stored), ...(hasNewPrice && { prices: row.prices }) };
}

function describeChanged(changed: RowMatch[], rerun = false): string {
  const names = changed.slice(0, 50).map(({ row, id }) => `row ${row}${id === undefined ? '' : ` (${id})`}`);
  const more = changed.length > names.length ? ` and ${changed.length - names.length} more` : '';
  return `Changed since the batch began: ${names.join(', ')}${more}. ${rerun ? 'Each runs afresh.' : 'Each keeps its earlier result; add --rerun-changed to run it afresh.'}`;
}
