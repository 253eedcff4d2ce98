import { InputError } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import type { Steering } from '../../core/job/contract.js';
import { jobIdOf } from '../../core/job/ids.js';
import { isFinished } from '../../core/job/record.js';
import type { OutputKind } from '../../strategies/strategy.js';
import type { Applied, ApplyOptions, Patch } from '../deliver/outcome.js';
import { lacksWorker } from '../hosting/own-queue.js';
import type { JobUpdate, WatchOptions } from '../read/watch.js';
import type { Session } from '../session.js';
import type { Continuation, ExtendOptions, ResumeOptions } from '../steer/continuation.js';

export interface ResultOptions<Kind extends Header = Header> extends WatchOptions {
  /** Hears the job's state a few times a second. */
  onUpdate?: (update: JobUpdate<Kind>) => void;
}

/** The options of `result`, or their `onUpdate` alone. */
export type Waiting<Kind extends Header> = ResultOptions<Kind> | ResultOptions<Kind>['onUpdate'];

/** @internal */
export function resultOptions<Kind extends Header>(waiting: Waiting<Kind>): ResultOptions<Kind> {
  return typeof waiting === 'function' ? { onUpdate: waiting } : (waiting ?? {});
}

/** Watches and steers a run or a batch. */
export abstract class Job<Kind extends Header, Result> {
  /** The sequence of the last header from before this handle's latest steering. */
  protected steeredAt = -1;

  /** @internal The call that made this handle found the job running, and only joined it. */
  wasRunning = false;

  /** @internal */
  constructor(
    protected readonly session: Session,
    readonly id: string,
  ) {}

  /** The job as it stands. It needs no worker and no key. */
  abstract current(): Promise<Result>;

  async header(): Promise<Kind> {
    return (await this.session.jobs.require(this.id)) as Kind;
  }

  /** Waits until the job has finished, parked or been interrupted. `status` says which. */
  async result(waiting?: Waiting<Kind>): Promise<Result> {
    const { onUpdate, ...options } = resultOptions(waiting);
    for await (const update of this.watch({ ...options, onlyEnd: !onUpdate })) onUpdate?.(update);
    return this.session.connection.closed.aborted ? this.stored() : this.current();
  }

  /** @internal Makes `watch` ignore a parked status up to this sequence, because another process has resumed the job. */
  ignoreUpTo(sequence: number): void {
    this.steeredAt = sequence;
  }

  protected abstract stored(): Result;

  /** Yields the job's state a few times a second, for as long as `result` would wait. */
  async *watch(options: WatchOptions = {}): AsyncGenerator<JobUpdate<Kind>> {
    options.signal?.throwIfAborted();
    const { session, id } = this;
    const { store, workers, foreground } = session;
    const header = await this.header();
    const worker = workers.of(id);
    const isLeft = options.throughParks ? header.status === 'interrupted' : lacksWorker(store, header);
    if (!worker && header.sequence > this.steeredAt && (isFinished(header.status) || isLeft)) {
      yield { header, calls: [] };
      return;
    }
    const { watchJob } = await import('../read/watch.js');
    const release = options.throughParks ? workers.hold(id) : undefined;
    foreground.watchers++;
    try {
      const last = yield* watchJob(session, id, this.steeredAt, options) as AsyncGenerator<
        JobUpdate<Kind>,
        Kind | undefined
      >;
      release?.();
      // Before the last update, on which a caller may start the job again.
      await workers.retire(id, worker);
      if (last) yield { header: last, calls: [] };
    } finally {
      release?.();
      foreground.watchers--;
    }
  }

  [Symbol.asyncIterator](): AsyncGenerator<JobUpdate<Kind>> {
    return this.watch();
  }

  /** @internal What the job's strategy gives as its result. */
  async outputKind(): Promise<OutputKind> {
    const { outputKindOf } = await import('../hosting/job-registry.js');
    const { setup, store } = this.session;
    return outputKindOf(setup, store, store.header(this.id) ?? (await this.header()));
  }

  /** Its page in the Temporal UI. For a cluster, that needs AUTOREASON_UI_URL. */
  async uiAddress(): Promise<string | undefined> {
    const workflows = await this.session.connection.uiAddress();
    return workflows && `${workflows}/${encodeURIComponent(this.id)}`;
  }

  /** Writes the accepted texts over the files that they came from. A file that has changed since is left, and named. */
  async apply(options: ApplyOptions = {}): Promise<Applied> {
    return (await import('../deliver/apply.js')).applyAccepted(this.session, this.id, options);
  }

  /** What `apply` would change, for `git apply` in the input folder. */
  async patch(): Promise<Patch> {
    return (await import('../deliver/patch.js')).patchOfAccepted(this.session, this.id);
  }

  /** Calls in flight end, and no other starts until `resume`. */
  async pause(): Promise<void> {
    await this.send('pause', []);
  }

  /** Ends the job now, with its best draft. */
  async stop(): Promise<void> {
    const header = await this.headerToSteer();
    if (isFinished(header.status)) return;
    const { stopJob } = await import('../steer/stop.js');
    await stopJob(this.session, header);
  }

  /** The text reaches every later call, and the count toward convergence starts again. */
  async guide(text: string): Promise<void> {
    await this.send('guide', [text]);
  }

  /** Continues an interrupted, paused, parked or failed job, with other models if they are named. */
  async resume({ detach, ...models }: ResumeOptions = {}): Promise<void> {
    const { resumptionFor } = await import('../steer/changes.js');
    const header = await this.headerToSteer();
    await this.continueWith(header, { resumption: await resumptionFor(this.session, header, models) }, detach);
  }

  /** Adds passes or raises the budget, of a finished job too. Caps are totals for the whole job. */
  async extend({ detach, guidance, ...options }: ExtendOptions): Promise<void> {
    const { extensionFor } = await import('../steer/changes.js');
    const header = await this.headerToSteer();
    await this.continueWith(header, await extensionFor(this.session, header, options, guidance), detach);
  }

  /** @internal Applies the continuation, starts the job again if it has finished, and gives it a worker. */
  abstract continueWith(header: Kind, continuation: Continuation, detach?: boolean): Promise<void>;

  /** A look-up never starts the server, but steering must know whether a finished job has been started again. */
  protected async headerToSteer(): Promise<Kind> {
    const header = await this.header();
    if (!isFinished(header.status) || !this.session.store.mayBeRelaunched(header)) return header;
    await this.session.connection.open();
    return this.header();
  }

  private async send<Name extends 'pause' | 'guide'>(name: Name, args: Steering[Name]): Promise<void> {
    const { signalAndWait } = await import('../steer/signals.js');
    const header = await this.headerToSteer();
    if (name === 'pause' && jobIdOf(this.id) !== this.id) {
      throw new InputError(`${this.id} is a row, and would hold its slot. Pause its batch, ${jobIdOf(this.id)}.`);
    }
    if (await signalAndWait(this.session, header, name, args)) return;
    const remedy =
      name === 'guide'
        ? `Use "autoreason extend ${this.id} --guide TEXT" to go on with guidance.`
        : 'There is nothing to pause.';
    throw new InputError(`${this.id} has finished. ${remedy}`);
  }
}
