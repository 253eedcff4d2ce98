import { WorkflowExecutionAlreadyStartedError } from '@temporalio/client';
import { uiSummary } from '../core/display/temporal-ui.js';
import { InputError } from '../core/errors.js';
import { BATCH_WORKFLOW, type BatchInput, type Header } from '../core/job/batch.js';
import { HEADER_MEMO, RUN_WORKFLOW, type RunInput } from '../core/job/contract.js';
import type { RunHeader } from '../core/job/record.js';
import { extendedSpec, resumedSpec } from '../core/job/steering.js';
import type { RunSpec } from '../core/settings/settings.js';
import { carriedFrom } from './carrying.js';
import type { Continuation } from './job.js';
import type { Session } from './session.js';
import { latestSettings } from './steering.js';
import { lookUp } from './sync.js';

/** Starts an execution of a job. False if the id is in use: by an open one, or for a new job by any. */
export async function launch(session: Session, header: Header, input: RunInput | BatchInput): Promise<boolean> {
  const { client } = await session.cluster();
  try {
    await client.workflow.start(header.kind === 'run' ? RUN_WORKFLOW : BATCH_WORKFLOW, {
      workflowId: header.id,
      taskQueue: header.taskQueue,
      args: [input],
      memo: { [HEADER_MEMO]: header },
      staticSummary: uiSummary(header.strategy, header.title),
      workflowIdReusePolicy:
        header.sequence === 0 && !session.store.prunedStart(header.id) ? 'REJECT_DUPLICATE' : 'ALLOW_DUPLICATE',
    });
    session.latestJob = header.id;
    return true;
  } catch (error) {
    if (error instanceof WorkflowExecutionAlreadyStartedError) return false;
    throw error;
  }
}

export async function latestRunId(session: Session, id: string): Promise<string | undefined> {
  return (await lookUp((await session.cluster()).client, id))?.description.runId;
}

/** Starts a finished run again, from what the store holds. */
export async function relaunchRun(session: Session, header: RunHeader, continuation: Continuation): Promise<void> {
  const { resumption = {}, extension } = continuation;
  const resumed = resumedSpec(latestSettings(session, header) as RunSpec, resumption);
  const carried = carriedFrom(session, header, continuation, await latestRunId(session, header.id));
  const done = Math.max(0, carried.progress.next - 1);
  const spec = extension ? extendedSpec(resumed, extension, done) : resumed;
  if (extension && carried.progress.next > spec.maxPasses && !spec.evaluate) {
    throw new InputError(
      `${header.id} has made ${done} passes, and its cap is ${spec.maxPasses}. Add some with --passes N.`,
    );
  }
  await launch(session, carried.header, { spec, carried });
}
