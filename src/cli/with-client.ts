import type { Autoreason } from '../client/autoreason.js';
import { exitIfDiskIsFull } from '../client/full-disk.js';
import type { ClientOptions } from '../client/setup.js';
import { InputError } from '../core/errors.js';
import { assertDiskNotFull } from '../files/disk.js';
import type { CommonFlags } from './flags.js';
import { EXIT, say } from './terminal.js';

export function clientOptions(flags: CommonFlags): ClientOptions {
  const { config, unsafeNoSandbox, requestsPerMinute, tokensPerMinute, maxConcurrent } = flags;
  const limits = Object.entries({ requestsPerMinute, tokensPerMinute, maxConcurrent }).filter(
    ([, limit]) => limit !== undefined,
  );
  if (limits.some(([name, limit = 0]) => limit <= 0 || (name !== 'requestsPerMinute' && limit < 1))) {
    throw new InputError(
      'A rate limit of zero would let no call through. Give a higher number, or leave the flag out.',
    );
  }
  return { config, unsafeNoSandbox, limits: Object.fromEntries(limits), log: say };
}

/** Runs a command's work with a client, which Ctrl-C closes. The work gives the exit status. */
export async function withClient(
  flags: CommonFlags,
  work: (client: Autoreason) => Promise<number | undefined>,
): Promise<void> {
  const [{ Autoreason }, { wakeCouriers }] = await Promise.all([
    import('../client/autoreason.js'),
    import('../notices/outbox.js'),
  ]);
  const client = new Autoreason(clientOptions(flags));
  const { home } = client.session.setup;
  await wakeCouriers(home, process.env);
  let interrupted = false;
  const interrupt = (): void => {
    const { watchers, latestJob: id } = client.session.foreground;
    // Before a job is being watched there is nothing to shut down, and nothing to lose.
    if (interrupted || watchers === 0) {
      say(id ? `Nothing is lost; go on with: autoreason resume ${id}` : 'Interrupted.');
      process.exit(EXIT.interrupted);
    }
    interrupted = true;
    void client.close();
    exitIfDiskIsFull(home, (reason) => {
      say(`Interrupted. ${reason} Free some space, and go on with: autoreason resume ${id ?? 'ID'}`);
      process.exit(EXIT.interrupted);
    });
  };
  const signals = ['SIGINT', 'SIGTERM', 'SIGHUP'];
  for (const signal of signals) process.on(signal, interrupt);
  try {
    process.exitCode = await work(client);
  } catch (error) {
    // Neither the system's error nor Temporal's says which disk is full, or what to do.
    if (!(error instanceof InputError)) assertDiskNotFull(home);
    throw error;
  } finally {
    await client.close();
    for (const signal of signals) process.off(signal, interrupt);
  }
}
