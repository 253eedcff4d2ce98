// A team's own workflow. Its history holds the commands of `refine`, so it is a part of format 2.
import { refine, stopSignal } from 'autoreason/workflows';

export { autoreasonRun } from 'autoreason/workflows';

export async function publish() {
  const request = { task: 'Write a notice.', strategy: 'single' };
  const parked = await refine({ ...request, model: 'unpaid' }, { onPark: (_, run) => run.signal(stopSignal) });
  return [parked.stopReason, (await refine(request)).stopReason];
}
