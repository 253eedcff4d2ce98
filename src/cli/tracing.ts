import type { Autoreason } from '../client/autoreason.js';
import type { StartOptions } from '../client/preparing.js';
import type { RunResult } from '../core/record.js';
import type { RunRequest } from '../core/settings/settings.js';
import { traceOf } from '../core/trace.js';
import type { CommonFlags } from './flags.js';
import { announce, concludeRun, putOutRun, waitFor } from './follow.js';
import { describeForecast } from './forecasts.js';
import { EXIT, print, printJson } from './terminal.js';

/** Starts a run whose JSON is its trace, waits for it, and gives the exit status. */
export async function followTrace(
  client: Autoreason,
  request: RunRequest,
  options: StartOptions,
  flags: CommonFlags,
): Promise<number> {
  if (flags.dryRun) {
    const forecast = await client.forecast(request);
    await (flags.json ? printJson(forecast) : print(describeForecast(forecast)));
    return EXIT.result;
  }
  const run = await client.start(request, options);
  if (flags.detach) return announce(run, flags);
  const result = await waitFor<RunResult>(run);
  await putOutRun(result, flags, traceOf(result, request.task));
  return concludeRun(result);
}
