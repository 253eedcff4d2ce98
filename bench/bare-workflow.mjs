import { proxyActivities } from '@temporalio/workflow';
import { plainRun } from './plain-pass.mjs';

const { call } = proxyActivities({ startToCloseTimeout: '5m' });

export function bare(task, passes) {
  return plainRun(task, passes, call);
}
