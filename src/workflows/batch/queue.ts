import { type BatchHeader, type Cursor, pageId, type RowOrder } from '../../core/job/batch.js';
import { local, pages } from '../activities.js';

/** The rows that a batch has yet to start. Only one page is held at a time. */
export class RowQueue {
  private page?: RowOrder[];

  constructor(
    private readonly header: BatchHeader,
    readonly cursor: Cursor = { page: header.queue.first, row: 0 },
  ) {}

  get isEmpty(): boolean {
    return this.cursor.page >= this.header.queue.end;
  }

  /** The next row, if its page has been fetched. */
  get next(): RowOrder | undefined {
    return this.page?.[this.cursor.row];
  }

  /** How many rows it holds. Release 1.0 does not say how many it queued. */
  get size(): number {
    const { queue, rows } = this.header;
    return Math.max(this.isEmpty ? 0 : 1, (queue.size ?? rows.total) - queue.started);
  }

  /** Takes in the pages up to `end`, which hold `queued` more rows. */
  extend(end: number, queued = 0): void {
    const { queue } = this.header;
    if (end <= queue.end) return;
    queue.end = end;
    if (queue.size !== undefined) queue.size += queued;
  }

  async fetchPage(): Promise<void> {
    this.page = await pages.readPage(pageId(this.header.id, this.cursor.page));
  }

  take(): void {
    this.header.queue.started++;
    if (++this.cursor.row < (this.page?.length ?? 0)) return;
    this.page = undefined;
    this.cursor.page++;
    this.cursor.row = 0;
  }

  drop(): Promise<void> {
    const { id, queue } = this.header;
    return local.dropPages(
      Array.from({ length: queue.end - queue.first }, (_, index) => pageId(id, queue.first + index)),
    );
  }
}
