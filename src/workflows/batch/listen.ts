import { forPasses } from '../../core/budget/row-use.js';
import type { BatchHeader, BatchSpec } from '../../core/job/batch.js';
import { isFinished, type StopReason } from '../../core/job/record.js';
import { describeChange, describeExtension, extendedSpec, lowersCaps, resumedSpec } from '../../core/job/steering.js';
import type { Inbox } from '../inbox.js';
import { addRows, onSteering, rowEnded, rowHolds, rowNeeds, rowParked, rowResumed } from '../signals.js';
import type { Suspension } from '../suspension.js';
import type { Allowances } from './allowances.js';
import type { Publisher } from './publisher.js';
import type { RowQueue } from './queue.js';
import type { RowWindow } from './window.js';

/** What a batch's signals act on. */
export interface SignalledBatch {
  spec: BatchSpec;
  readonly header: BatchHeader;
  readonly guidance: string[];
  readonly halt: StopReason | null;
  readonly suspension: Suspension;
  readonly queue: RowQueue;
  readonly window: RowWindow;
  readonly allowances: Allowances;
  readonly publisher: Publisher;
  release(by: 'resume', detail?: string, ...resumption: unknown[]): void;
  unpark(by: 'probe'): void;
  stop(reason: 'stopped'): void;
}

export function listen(inbox: Inbox, batch: SignalledBatch): void {
  listenToClients(inbox, batch);
  listenToRows(inbox, batch);
  inbox.open();
}

function listenToClients(inbox: Inbox, batch: SignalledBatch): void {
  const { header, window, publisher, suspension, allowances } = batch;
  onSteering(inbox, () => isFinished(header.status), {
    pause: () => {
      suspension.paused = true;
      if (header.status === 'running') header.status = 'paused';
      window.broadcast('pause', null, steered(header));
      publisher.event('pause');
    },
    resume: (resumption = {}) => {
      batch.spec = resumedSpec(batch.spec, resumption);
      batch.release('resume', describeChange(resumption.models ?? {}), resumption);
    },
    stop: () => {
      publisher.event('stop');
      batch.stop('stopped');
    },
    guide: (text) => {
      batch.guidance.push(text);
      window.broadcast('guide', text, steered(header));
      publisher.event('guide', text);
    },
    extend: (extension) => {
      const isLowered = header.rowUse && lowersCaps(batch.spec, extension.budget ?? {});
      batch.spec = extendedSpec(batch.spec, extension, batch.spec.maxPasses);
      header.rowUse &&= forPasses(header.rowUse, batch.spec);
      if (isLowered) allowances.recall(steered(header));
      if (extension.passes || extension.maxPasses) window.broadcast('extend', { maxPasses: batch.spec.maxPasses });
      publisher.event('extend', describeExtension(extension));
      allowances.budgetRaised();
    },
  });
  inbox.on(addRows, ({ end, queued, total, concurrency }) => {
    if (isFinished(header.status)) return;
    batch.queue.extend(end, queued);
    header.rows.total = total;
    header.concurrency = concurrency;
    publisher.changed();
  });
}

function listenToRows(inbox: Inbox, batch: SignalledBatch): void {
  const { window, suspension, allowances } = batch;
  inbox.on(rowParked, (id, park) => {
    const row = window.find(id);
    if (!row || batch.halt) return;
    if (!suspension.parked || suspension.parked === row.parked) suspension.parked = park;
    row.parked = park;
  });
  inbox.on(rowResumed, (id) => {
    const row = window.find(id);
    const wasTheCause = row?.parked !== undefined && row.parked === suspension.parked;
    if (row) row.parked = undefined;
    if (!wasTheCause || batch.halt) return;
    const other = window.rows.find(({ parked }) => parked)?.parked;
    if (other) suspension.parked = other;
    else batch.unpark('probe');
  });
  inbox.on(rowEnded, (...report) => window.reported(...report));
  inbox.on(rowHolds, (...report) => allowances.reported(...report));
  inbox.on(rowNeeds, (...request) => allowances.requested(...request));
}

/** Rows take this count on, and a client waits until each shows it. An execution that release 1.0 began keeps none. */
function steered(header: BatchHeader): number | undefined {
  if (header.rowUse) header.steerings = (header.steerings ?? 0) + 1;
  return header.steerings;
}
