import type { Usage } from '../budget/usage.js';
import type { Header, RowCounts } from './batch.js';
import type { ParkCause } from './calls.js';
import type { Status, StopReason } from './record.js';
import type { Tags } from './tags.js';

export const NOTICE_WORKFLOW = 'autoreasonNotice';

/** A notice is written a moment before its job's state can be read, so it waits this long. */
export const NOTICE_DELAY_MS = 300;
/** The waits between tries double from the first to the longest. */
export const NOTICE_RETRY = { firstMs: 1000, longestMs: 3_600_000, giveUpMs: 3 * 86_400_000 };

const NOTICED = ['completed', 'failed', 'parked', 'awaiting-review'] as const satisfies Status[];

/** What `notify` sends. It holds no task, draft or message, since each may quote a document. */
export interface Notice {
  /** The same in every repeat of this notice. */
  id: string;
  type: `job.${(typeof NOTICED)[number]}`;
  timestamp: string;
  data: {
    /** The job's. */
    id: string;
    kind: Header['kind'];
    strategy: string;
    status: Status;
    stopReason: StopReason | null;
    /** Null where sections have yet to be joined and checked as a whole, which only a client does. */
    succeeded: boolean | null;
    usage: Usage;
    tags: Tags;
    rows?: RowCounts;
    parked?: { cause: ParkCause };
  };
}

export interface NoticeActivities {
  /** `target` is an index into the worker's `notify`, so that no address is in history. */
  sendNotice(target: number, notice: Notice): Promise<void>;
}

/** For a job that has just come to its header's status. Undefined if nobody is told of that status. */
export function noticeOf(header: Header, id: string, hasSucceeded: boolean): Notice | undefined {
  const status = NOTICED.find((noticed) => noticed === header.status);
  if (!status) return undefined;
  const { kind, strategy, stopReason, usage, tags = {}, parked } = header;
  const succeeded = hasSucceeded && header.kind === 'batch' && header.bySection ? null : hasSucceeded;
  return {
    id,
    type: `job.${status}`,
    timestamp: header.updatedAt,
    data: {
      id: header.id,
      ...{ kind, strategy, status, stopReason, succeeded, usage, tags },
      ...(header.kind === 'batch' && { rows: header.rows }),
      ...(parked && { parked: { cause: parked.cause } }),
    },
  };
}
