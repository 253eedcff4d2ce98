import { setImmediate as nextTurn } from 'node:timers/promises';
import { SPEND_GROUPINGS, type SpendGrouping, type SpendReport, SpendTally } from '../../core/budget/spend.js';
import { fieldError, InputError, messageOf } from '../../core/errors.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import { parseAge } from '../../core/text/duration.js';
import { chargesOf } from '../../store/charges.js';
import { missingCharges } from '../../store/missing-charges.js';
import { storedRuns } from '../../store/stored-runs.js';
import { lacksWorker } from '../hosting/own-queue.js';
import type { Session } from '../session.js';

export interface SpendOptions {
  /** Default: `model`. Days are those of the local time zone. */
  by?: SpendGrouping;
  /** Counts only the calls since this time, or of this last duration, such as `7d`. Default: all calls. */
  since?: string | Date;
}

export async function spendReport(
  { setup, store, hosting }: Pick<Session, 'setup' | 'store' | 'hosting'>,
  { by = 'model', since, ...others }: SpendOptions,
): Promise<SpendReport> {
  const [stray] = Object.keys(others);
  if (stray) throw fieldError([stray], `Spend has no option "${stray}". It takes "by" and "since".`);
  if (!SPEND_GROUPINGS.includes(by))
    throw new InputError(`Spend cannot be grouped by ${JSON.stringify(by)}. Use one of ${SPEND_GROUPINGS.join(', ')}.`);
  const start = since === undefined ? 0 : Math.max(0, startOf(since));
  const { fetched, listed } = await hosting.syncCalls(start);
  const tally = new SpendTally(by);
  // By folder, because a record that was set aside has the id of a later run.
  const fetchedIn = new Map([...fetched].map(([id, calls]) => [store.folderOf(id), calls]));
  const isWanted = (folder: string, changedAt: number): boolean => changedAt >= start || fetchedIn.has(folder);
  for (const run of storedRuns(setup.home, isWanted, (error) => setup.log(messageOf(error)))) {
    const { id, job, folder } = run;
    const charges = chargesOf(run, {
      fetched: fetchedIn.get(folder),
      isOrphaned: job !== null && (isFinished(job.status) || lacksWorker(store, job)),
    });
    for (const charge of charges) if (Date.parse(charge.at) >= start) tally.add(job ?? { id: jobIdOf(id) }, charge);
    // This process may be serving jobs too.
    await nextTurn();
  }
  if (listed.length > 0) {
    const stored = [
      ...storedRuns(
        setup.home,
        () => true,
        () => {},
      ),
    ].flatMap(({ header }) => header ?? []);
    for (const [header, charge] of missingCharges(listed, stored)) {
      const job = jobIdOf(header.id) === header.id ? header : store.header(jobIdOf(header.id));
      if (Date.parse(charge.at) >= start) tally.add(job ?? { id: jobIdOf(header.id) }, charge);
    }
  }
  return tally.report();
}

/** In milliseconds since 1970. */
function startOf(since: string | Date): number {
  if (since instanceof Date) {
    if (Number.isNaN(since.getTime())) throw new InputError('"since" is an invalid Date. Give a valid one.');
    return since.getTime();
  }
  const ms = parseAge(since);
  if (ms === null)
    throw new InputError(`${JSON.stringify(since)} is no duration. Give a number and a unit, as in 7d or 12h.`);
  return Date.now() - ms;
}
