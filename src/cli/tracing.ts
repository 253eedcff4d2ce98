import type { RunHandle } from '../client/handles/run-handle.js';
import type { Forecast } from '../core/budget/forecast.js';
import type { RunResult } from '../core/job/record.js';
import { isWithheld } from '../core/job/record.js';
import { traceOf } from '../core/job/trace.js';
import type { RunRequest } from '../core/settings/settings.js';
import type { CommonFlags } from './flags.js';
import { announce, concludeRun, putOutRun, statusOf, waitFor } from './follow.js';
import { describeForecast } from './forecasts.js';
import { assertRunDeliverable } from './run-output.js';
import { EXIT, print, printJson } from './terminal.js';

interface Tracing {
  /** For --dry-run. */
  forecast(): Promise<Forecast>;
  start(): Promise<RunHandle>;
  /** Hears of a completed run, once its result is out. */
  onResult?(result: RunResult): Promise<void>;
}

/** Starts a run whose JSON is its trace, waits for it, and gives the exit status. */
export async function followTrace(
  request: RunRequest,
  flags: CommonFlags,
  { forecast, start, onResult }: Tracing,
): Promise<number> {
  // With an id, the run may have ended already, and then nothing is spent.
  if (flags.id === undefined) await assertRunDeliverable(flags);
  if (flags.dryRun) {
    const expected = await forecast();
    await (flags.json ? printJson(expected) : print(describeForecast(expected)));
    return EXIT.result;
  }
  const run = await start();
  if (flags.detach) return announce(run, flags);
  const result = await waitFor<RunResult>(run);
  const isDelivered = await putOutRun({ ...result, text: result.text || null }, flags, traceOf(result, request.task));
  if (result.status === 'completed' && !isWithheld(result)) await onResult?.(result);
  return statusOf(concludeRun(result), isDelivered);
}
