import { InputError } from '../core/errors.js';
import type { Header } from '../core/job/batch.js';
import type { Extension, Resumption, Steering } from '../core/job/contract.js';
import { jobIdOf } from '../core/job/ids.js';
import { isFinished } from '../core/job/record.js';
import type { Budget } from '../core/settings/budget.js';
import type { Models } from '../core/settings/models.js';
import { EmbeddedServer } from './embedded-server.js';
import type { Session } from './session.js';
import type { JobUpdate } from './watching.js';

export interface Attachment {
  /** Serve the job from a process of its own, which outlives this one. */
  detach?: boolean;
}

export interface ResumeOptions extends Attachment, Models {}

export interface ExtendOptions extends Attachment, Budget {
  /** Passes to add. */
  passes?: number;
  /** The new cap on passes in all. */
  maxPasses?: number;
  /** Guidance for the further passes. */
  guidance?: string;
}

/** What a finished job is to change as it goes on. */
export interface Continuation {
  resumption?: Resumption;
  extension?: Extension;
  guidance?: string;
}

/** Watches and steers a run or a batch. */
export abstract class Job<Kind extends Header, Result> {
  /** The sequence of the last header from before this handle's latest steering. */
  protected steeredAt = -1;

  /** @internal */
  constructor(
    protected readonly session: Session,
    readonly id: string,
  ) {}

  /** The job as it stands. It needs no worker and no key. */
  abstract current(): Promise<Result>;

  /** Starts a new execution of a finished job, from its saved state. False if nothing is left to do. */
  protected abstract continueFinished(header: Kind, continuation: Continuation): Promise<boolean>;

  async header(): Promise<Kind> {
    return (await this.session.require(this.id)) as Kind;
  }

  /** Waits until the job has finished, parked or been interrupted. `status` says which. */
  async result(onUpdate?: (update: JobUpdate<Kind>) => void): Promise<Result> {
    for await (const update of this.watch()) onUpdate?.(update);
    return this.session.closed.aborted ? this.stored() : this.current();
  }

  protected abstract stored(): Result;

  /** Yields the job's state a few times a second, for as long as `result` would wait. */
  async *watch(): AsyncGenerator<JobUpdate<Kind>> {
    const { session, id } = this;
    const header = await this.header();
    const host = session.hosts.get(id);
    if (!host && header.sequence > this.steeredAt && (isFinished(header.status) || session.lacksWorker(header))) {
      yield { header, calls: [] };
      return;
    }
    const { watchJob } = await import('./watching.js');
    session.watchers++;
    try {
      yield* watchJob(session, id, this.steeredAt) as AsyncGenerator<JobUpdate<Kind>>;
      await host?.stop();
    } finally {
      session.watchers--;
    }
  }

  /** Its page in the Temporal UI. For a cluster, that needs AUTOREASON_UI_URL. */
  async uiAddress(): Promise<string | undefined> {
    const workflows = await new EmbeddedServer(this.session).uiAddress();
    return workflows && `${workflows}/${encodeURIComponent(this.id)}`;
  }

  /** Calls in flight end, and no other starts until `resume`. */
  async pause(): Promise<void> {
    await this.tell('pause', []);
  }

  /** Ends the job now, with its best draft. */
  async stop(): Promise<void> {
    if (!isFinished((await this.header()).status)) await this.tell('stop', []);
  }

  /** The text reaches every later call, and the count toward convergence starts again. */
  async guide(text: string): Promise<void> {
    await this.tell('guide', [text]);
  }

  /** Goes on with an interrupted, paused, parked or failed job, with other models if they are named. */
  async resume({ detach, ...models }: ResumeOptions = {}): Promise<void> {
    const { resumptionFor } = await import('./steering.js');
    const header = await this.header();
    await this.goOn(header, { resumption: await resumptionFor(this.session, header, models) }, detach);
  }

  /** Adds passes or raises the budget, of a finished job too. Caps are totals for the whole job. */
  async extend({ detach, guidance, ...options }: ExtendOptions): Promise<void> {
    const { extensionFor } = await import('./steering.js');
    const header = await this.header();
    await this.goOn(header, await extensionFor(this.session, header, options, guidance), detach);
  }

  /** @internal */
  async goOn(header: Kind, continuation: Continuation, detach = false): Promise<void> {
    const { steerOpenJob, serveJob } = await import('./steering.js');
    const steeredAt = await steerOpenJob(this.session, header, continuation);
    if (steeredAt === null && !(await this.continueFinished(await this.header(), continuation))) return;
    this.steeredAt = steeredAt ?? header.sequence;
    await serveJob(this.session, header, detach);
  }

  private async tell<Name extends 'pause' | 'stop' | 'guide'>(name: Name, args: Steering[Name]): Promise<void> {
    const { deliver } = await import('./steering.js');
    const header = await this.header();
    if (name === 'pause' && jobIdOf(this.id) !== this.id) {
      throw new InputError(`${this.id} is a row, and would hold its slot. Pause its batch, ${jobIdOf(this.id)}.`);
    }
    if ((await deliver(this.session, header, name, args)) || name === 'stop') return;
    const remedy =
      name === 'guide'
        ? `Use "autoreason extend ${this.id} --guide TEXT" to go on with guidance.`
        : 'There is nothing to pause.';
    throw new InputError(`${this.id} has finished. ${remedy}`);
  }
}
