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
