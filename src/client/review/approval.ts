import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, SetupError } from '../../core/errors.js';
import { byteLength, kilobytes, MAX_TEXT_BYTES } from '../../core/limits.js';
import { type Decision, describeDecision } from '../../core/review/decision.js';
import { ConflictError } from '../../core/review/errors.js';
import { type DecisionRequest, REVIEW_SIGNAL } from '../../core/review/request.js';
import { latestExecution } from '../hosting/executions.js';
import { lacksWorker } from '../hosting/own-queue.js';
import { fillStore } from '../hosting/sync.js';
import type { Session } from '../session.js';
import { ACKNOWLEDGE_WITHIN_MS } from '../steer/acknowledgement.js';
import { ensureWorker } from '../steer/launch.js';
import { signal } from '../steer/signals.js';
import { conflict } from './decide.js';
import type { Subject } from './subject.js';

/** Sends a decision to a run that awaits review, and waits until its history has it. The first to arrive counts. */
export async function signalDecision(
  session: Session,
  { header, status }: Subject,
  request: DecisionRequest,
  detach = false,
): Promise<Decision> {
  const { store, connection, workers } = session;
  const { id } = header;
  const latest = status.decisions.at(-1);
  if (header.status !== 'awaiting-review') {
    const end = latest && latest.decision !== 'sent-back' ? `was ${describeDecision(latest)}` : 'has ended';
    throw new ConflictError(
      `${id} ${end.replace(/\.?$/, '.')} Its caller has that answer. To be asked again, extend it.`,
    );
  }
  if (request.decision === 'undone') throw new InputError(`${id} awaits review, and has no decision to undo.`);
  if (byteLength(request.text ?? '') > MAX_TEXT_BYTES)
    throw new InputError(`The edited text is past the limit of ${kilobytes(MAX_TEXT_BYTES)}. Shorten it.`);

  const { client } = await connection.open();
  if (!(await signal(client, id, REVIEW_SIGNAL, [{ ...request, ifVersion: status.version }]))) {
    const execution = await latestExecution(client, id);
    if (execution?.header.status === 'completed') {
      await fillStore(store, client, execution);
      throw conflict(id, { decisions: store.decisions(id) }, status.version);
    }
    throw new SetupError(`Temporal has lost or ended the workflow of ${id}. Run "autoreason resume ${id}" first.`);
  }
  // To end the run needs no model, and so no key.
  const needsWorker = request.decision !== 'sent-back' && lacksWorker(store, header);
  if (request.decision === 'sent-back') await ensureWorker(session, header, detach);
  try {
    for (const deadline = Date.now() + ACKNOWLEDGE_WITHIN_MS; Date.now() < deadline; await sleep(50)) {
      if (needsWorker && lacksWorker(store, header)) await workers.start(id, { workflowsOnly: true });
      const execution = await latestExecution(client, id);
      if (!execution || execution.header.sequence === header.sequence) continue;
      if (execution.isOpen && execution.header.status === 'completed') continue;
      await fillStore(store, client, execution);
      const decisions = store.decisions(id);
      const taken = decisions.find(({ number }) => number > (latest?.number ?? 0));
      if (taken && taken.at === request.at && taken.by === request.by) return taken;
      if (taken || execution.header.status !== 'awaiting-review') throw conflict(id, { decisions }, status.version);
    }
  } finally {
    if (needsWorker) await workers.of(id)?.stop();
  }
  throw new SetupError(
    `No worker has taken the decision on ${id} yet. It is in history, and applies as soon as one does.`,
  );
}
