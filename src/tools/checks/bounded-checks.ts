import { availableParallelism } from 'node:os';
import { Tinypool } from 'tinypool';
import type { CheckFailure } from '../../core/checks/schema.js';
import type { CheckRequest } from '../../core/job/activities.js';
import { builtFile } from '../../files/package-files.js';

const POOL = { filename: builtFile('tools/checks/check-task.js'), minThreads: 0, idleTimeout: 60_000, execArgv: [] };

// Two pools, so that ordinary checks never wait behind those that run to the time limit.
const quick = new Tinypool({ ...POOL, name: 'checkQuickly', maxThreads: 1 });
const slow = new Tinypool({
  ...POOL,
  name: 'checkWithinLimit',
  runtime: 'child_process',
  maxThreads: Math.max(1, Math.min(4, Math.floor(availableParallelism() / 2))),
});

// A signal to the process group ends an idle child too. The pool reports that, and starts another when it needs one.
slow.on('error', () => {});

/** Runs the checks of a text off the event loop. One that passes the time limit becomes a failure. */
export async function checkOffLoop(request: CheckRequest, signal?: AbortSignal): Promise<CheckFailure[]> {
  return (await quick.run(request)) ?? slow.run(request, { signal });
}
