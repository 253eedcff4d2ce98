import { defineSignal, type SignalDefinition, setDefaultSignalHandler, setHandler } from '@temporalio/workflow';

type Handler = (...args: unknown[]) => void;

/**
 * A workflow's signal handlers. Temporal keeps the signals that come before their handler is set, and gives them out by
 * name as each is set. This gives them out in the order in which they came.
 */
export class Inbox {
  private readonly handlers = new Map<string, Handler>();

  constructor(
    /** Set if release 1.0 began this execution, which must replay in the order of its handlers. */
    private readonly isLegacy = false,
  ) {}

  on<Args extends unknown[]>(signal: SignalDefinition<Args>, handler: (...args: Args) => void): void {
    if (this.isLegacy) setHandler(signal, handler);
    else this.handlers.set(signal.name, handler as Handler);
  }

  /** Call it once every handler is given. */
  open(): void {
    if (this.isLegacy) return;
    setDefaultSignalHandler((name, ...args) => this.handlers.get(name)?.(...args));
    setDefaultSignalHandler(undefined);
    // The Temporal UI lists only the signals that have a handler by name.
    for (const [name, handler] of this.handlers) setHandler(defineSignal<unknown[]>(name), handler);
  }
}
