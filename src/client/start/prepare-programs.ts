import { COMPARE } from '../../core/compare/comparison.js';
import { languageOf } from '../../core/replies/fences.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { CASE_RUNNERS } from '../../core/settings/tests.js';
import { strategyNamed } from '../../strategies/spec.js';
import type { Setup } from '../setup.js';

/** Finds the sandbox, the interpreter and the verifiers that a job needs, or that any strategy of a comparison does. */
export async function preparePrograms(setup: Setup, spec: RunSpec, checksInSandbox: boolean): Promise<void> {
  const { env, log, options } = setup;
  const names = spec.strategy === COMPARE ? (spec.strategies ?? []) : [spec.strategy];
  const runsTests = names.includes('code') || (spec.strategy === COMPARE && spec.tests !== undefined);
  if ((runsTests || checksInSandbox || names.includes('debug')) && !options.unsafeNoSandbox) {
    await (await import('../../sandbox/run.js')).requireSandbox({ env, log });
  }
  const hasCases = runsTests && Boolean(spec.tests?.visible?.length || spec.tests?.hidden?.length);
  const runner = hasCases && CASE_RUNNERS.get(languageOf({ info: spec.language ?? 'python' }));
  const verifiers = names.flatMap((name) => strategyNamed(name, options.strategies).verifier?.(spec) ?? []);
  if (!runner && verifiers.length === 0) return;
  const { createVerifiers, verifiersOf } = await import('../../tools/verifiers/registry.js');
  // Cases run in the built-in interpreter, even where the config gives its name to another.
  if (runner) await createVerifiers({ env, log, unsafe: options.unsafeNoSandbox }).prepare(runner);
  const declared = verifiersOf(await setup.config(), { ...options, env });
  for (const name of verifiers) await declared.prepare(name);
}
