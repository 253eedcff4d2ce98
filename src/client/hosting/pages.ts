import { type BatchHeader, PAGE_MEMO, pageId, type RowIdentity } from '../../core/job/batch.js';
import { Manifest, type QueuedRow } from '../../store/manifest.js';
import type { RunStore } from '../../store/store.js';
import type { LazyConnection } from './connection.js';
import { describeIfAny } from './executions.js';

/** Records, from the pages' memos, which rows have been queued, by this client or by any other. */
export async function syncPages(
  connection: LazyConnection,
  store: RunStore,
  { id, queue }: BatchHeader,
): Promise<void> {
  const manifest = new Manifest(store, id);
  const seen = manifest.queued().pages;
  if (seen >= queue.end) return;
  const { client } = await connection.open();
  const rows: QueuedRow[] = [];
  for (let page = seen; page < queue.end; page++) {
    const listed = (await describeIfAny(client, pageId(id, page)))?.memo?.[PAGE_MEMO] as RowIdentity[] | undefined;
    rows.push(...(listed ?? []).map((row) => ({ ...row, page })));
  }
  await manifest.addPages(queue.end, rows);
}

/** Syncs the pages. The queue in the header that it gives includes pages that the workflow has not reported yet. */
export async function withPages(
  connection: LazyConnection,
  store: RunStore,
  header: BatchHeader,
): Promise<BatchHeader> {
  await syncPages(connection, store, header);
  const end = Math.max(header.queue.end, new Manifest(store, header.id).queued().pages);
  return { ...header, queue: { ...header.queue, end } };
}
