import {
  ApplicationFailure,
  getExternalWorkflowHandle,
  type SignalDefinition,
  sleep,
  workflowInfo,
} from '@temporalio/workflow';

const RETRY_MS = 5000;

/**
 * Signals the run's parent, in whichever execution it is. A batch that has had Temporal's 10,000
 * signals is about to continue as new, so the signal is sent again.
 */
export async function signalParent<Args extends unknown[]>(
  signal: SignalDefinition<Args>,
  ...args: Args
): Promise<void> {
  const { parent } = workflowInfo();
  if (!parent) throw new Error('Only a child of a batch can be a row.');
  for (;;) {
    try {
      return await getExternalWorkflowHandle(parent.workflowId).signal(signal, ...args);
    } catch (error) {
      if (!(error instanceof ApplicationFailure && error.type?.endsWith('SignalCountLimitExceeded'))) throw error;
    }
    await sleep(RETRY_MS, { summary: 'the batch has had too many signals' });
  }
}
