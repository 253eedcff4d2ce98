import { createHash, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Autoreason } from '../client/autoreason.js';
import { RunHandle } from '../client/handles/run-handle.js';
import { InputError } from '../core/errors.js';
import type { RunHeader, RunResult } from '../core/job/record.js';
import { isWithheld } from '../core/job/record.js';
import { type Trace, traceOf } from '../core/job/trace.js';
import { type Budget, budgetSchema } from '../core/settings/budget.js';
import { mergeSettings, type RunRequest, type Settings } from '../core/settings/settings.js';
import { parseDuration } from '../core/text/duration.js';

export interface ServerSettings {
  /** The operator's flags over the config's settings. The budget among them is a ceiling for each run. */
  defaults: Settings;
  taskQueue: string;
  /** The worker is in this process, so a missing key or sandbox can be refused before a run starts. */
  hasOwnWorker: boolean;
}

const POLL_MS = 250;
const RUN_ID = /^mcp-[0-9a-f]{24}$/;

/** The runs that callers start. It remembers nothing: a run's id follows from its request key. */
export class Runs {
  private readonly starting = new Map<string, Promise<unknown>>();

  constructor(
    private readonly client: Autoreason,
    private readonly terms: ServerSettings,
  ) {}

  async start(asked: RunRequest, requestKey: string = randomUUID()): Promise<{ run: RunHandle; isNew: boolean }> {
    const id = `mcp-${createHash('sha256').update(requestKey).digest('hex').slice(0, 24)}`;
    // A retry may come while the first request is still starting its run, so requests with one key take turns.
    const begin = (): ReturnType<Autoreason['startOnce']> => this.startAs(id, asked);
    const turn = this.starting.get(id)?.then(begin, begin) ?? begin();
    this.starting.set(id, turn);
    try {
      return await turn;
    } finally {
      if (this.starting.get(id) === turn) this.starting.delete(id);
    }
  }

  /** Only runs that were started over MCP: the operator's own are not the callers' to read or stop. */
  async get(id: string): Promise<RunHandle> {
    if (RUN_ID.test(id) && (await this.exists(id))) return new RunHandle(this.client.session, id);
    throw new InputError(`There is no run ${JSON.stringify(id.slice(0, 80))}. Use an id that refine or reason gave.`);
  }

  private async startAs(id: string, asked: RunRequest): ReturnType<Autoreason['startOnce']> {
    const { defaults, taskQueue, hasOwnWorker } = this.terms;
    assertWithin(defaults, asked);
    const request = mergeSettings(defaults, asked);
    const isKnown = await this.exists(id);
    if (!isKnown && hasOwnWorker) await this.client.assertServable(request);
    return this.client.startOnce(request, { id, taskQueue }).catch((error) => {
      if (!isKnown || !(error instanceof InputError)) throw error;
      throw new InputError(
        `That requestKey started ${id}, with other input or other server defaults. Use a new key, or read that run.`,
      );
    });
  }

  private async exists(id: string): Promise<boolean> {
    return (await this.client.session.jobs.find(id)) !== null;
  }
}

/** Waits until the run is as wanted or the signal fires. Only the wait ends then; the run goes on. */
export async function waitFor(
  run: RunHandle,
  isReady: (header: RunHeader) => boolean,
  signal: AbortSignal,
  mostMs = Number.POSITIVE_INFINITY,
): Promise<void> {
  const deadline = Date.now() + mostMs;
  while (!signal.aborted && Date.now() < deadline && !isReady(await run.header())) await sleep(POLL_MS);
}

/** The run as it stands, with its trace if it is a reasoning run. */
export async function outcomeOf(run: RunHandle): Promise<RunResult & { trace?: Trace }> {
  const result = await run.current();
  if (isWithheld(result) || result.status === 'awaiting-review') return { ...result, text: null, output: undefined };
  if ((await run.outputKind()) !== 'answer') return result;
  return { ...result, trace: traceOf(result, (await run.record()).spec.task) };
}

function assertWithin(ceilings: Budget, asked: Budget): void {
  for (const cap of budgetSchema.keyof().options) {
    const [ceiling, wanted] = [ceilings[cap], asked[cap]];
    if (ceiling === undefined || wanted === undefined) continue;
    const size = (value: string | number): number => Number(cap === 'maxTime' ? parseDuration(value) : value);
    if (size(wanted) > size(ceiling))
      throw new InputError(`${cap} ${wanted} is above this server's ceiling of ${ceiling}. Lower it, or leave it out.`);
  }
}
