import { type BatchHeader, PAGE_MEMO, pageId, type RowIdentity } from '../../core/job/batch.js';
import type { RowResult } from '../../core/job/export.js';
import { rowRunId } from '../../core/job/ids.js';
import { isFinished, type RunHeader } from '../../core/job/record.js';
import type { RowMatch } from '../../core/job/row-matching.js';
import { usesCluster } from '../../files/folders.js';
import { storedResult } from '../run-handle.js';
import type { Session } from '../session.js';
import { type HandedRow, Manifest } from './manifest.js';

const FETCHES_AT_ONCE = 8;

/** Learns from the pages' memos which rows the workflow has been handed, by this client or by any other. */
export async function learnPages(session: Session, { id, queue }: BatchHeader): Promise<void> {
  const manifest = new Manifest(session, id);
  const seen = manifest.handed().pages;
  if (seen >= queue.end) return;
  const [{ client }, { describeIfAny }] = await Promise.all([session.cluster(), import('../sync.js')]);
  const rows: HandedRow[] = [];
  for (let page = seen; page < queue.end; page++) {
    const listed = (await describeIfAny(client, pageId(id, page)))?.memo?.[PAGE_MEMO] as RowIdentity[] | undefined;
    rows.push(...(listed ?? []).map((row) => ({ ...row, page })));
  }
  await manifest.addPages(queue.end, rows);
}

/** How a batch's rows stand. On a fleet it fetches each ended row's record once. */
export class RowStates {
  private readonly handed: Map<number, HandedRow>;

  constructor(
    private readonly session: Session,
    private readonly batch: BatchHeader,
  ) {
    this.handed = new Map(new Manifest(session, batch.id).handed().rows.map((row) => [row.key, row]));
  }

  /** Whether the row is in the queue of an execution that is still open, and has not yet ended there. */
  isPending(key: number): boolean {
    const { status, queue } = this.batch;
    const isQueued = !isFinished(status) && (this.handed.get(key)?.page ?? -1) >= queue.first;
    return isQueued && !this.hasEndedSinceHanded(key);
  }

  /** The header of a row that has ended and is not about to go on. */
  ended(key: number): RunHeader | null {
    const header = this.stored(key);
    return header && isFinished(header.status) && !this.isPending(key) ? header : null;
  }

  result({ key, row, id, changed }: RowMatch): RowResult | null {
    const header = this.ended(key);
    if (!header) return null;
    const result = storedResult(this.session, header);
    const stale = {
      code: 'input-changed',
      message: 'This row has changed since it ran. Add --rerun-changed to run it afresh.',
    };
    return {
      row,
      ...result,
      id: id ?? result.id,
      runId: result.id,
      warnings: [...result.warnings, ...(changed ? [stale] : [])],
    };
  }

  async fetch(keys: number[]): Promise<void> {
    if (!usesCluster(this.session.env)) return;
    const waiting = keys.filter((key) => this.handed.has(key) && !this.hasEndedSinceHanded(key));
    if (waiting.length === 0) return;
    const [{ client }, { fillStore, lookUp }] = await Promise.all([this.session.cluster(), import('../sync.js')]);
    const fetchEach = async (): Promise<void> => {
      for (let key = waiting.pop(); key !== undefined; key = waiting.pop()) {
        const sighting = await lookUp(client, rowRunId(this.batch.id, key));
        if (sighting && !sighting.isOpen) await fillStore(this.session.store, client, sighting);
      }
    };
    await Promise.all(Array.from({ length: FETCHES_AT_ONCE }, fetchEach));
  }

  private hasEndedSinceHanded(key: number): boolean {
    const header = this.stored(key);
    return header !== null && isFinished(header.status) && header.sequence > (this.handed.get(key)?.after ?? -1);
  }

  private stored(key: number): RunHeader | null {
    return this.session.store.header(rowRunId(this.batch.id, key)) as RunHeader | null;
  }
}

/** As `succeeded`, from the header alone. */
export function rowSucceeded({ status, hasText, failedChecks }: RunHeader): boolean {
  return status === 'completed' && hasText && failedChecks.length === 0;
}
