import { SetupError } from '../../core/errors.js';
import { CASE_RUNNERS } from '../../core/settings/tests.js';
import type { Needs } from '../../strategies/strategy.js';
import type { Setup } from '../setup.js';

/** Finds, or installs, the sandbox, the interpreters and the verifiers that a job needs on this machine. */
export async function checkNeeds(setup: Setup, { sandbox, interpreters, verifiers }: Required<Needs>): Promise<void> {
  const { env, log, options } = setup;
  if (sandbox && !options.unsafeNoSandbox) await (await import('../../sandbox/run.js')).requireSandbox({ env, log });
  if (interpreters.length + verifiers.length === 0) return;
  const { createVerifiers, verifiersOf } = await import('../../tools/verifiers/registry.js');
  // Cases run in the built-in interpreter, even where the config gives its name to another.
  const builtIn = createVerifiers({ env, log, unsafe: options.unsafeNoSandbox });
  for (const language of interpreters) {
    const runner = CASE_RUNNERS.get(language);
    if (!runner) throw new SetupError(`Cases cannot be run in ${language}. Use a test command.`);
    await builtIn.prepare(runner);
  }
  const declared = verifiersOf(await setup.config(), { ...options, env });
  for (const name of verifiers) await declared.prepare(name);
}
