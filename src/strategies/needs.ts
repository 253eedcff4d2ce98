import type { RunSpec } from '../core/settings/settings.js';
import type { Needs, Strategy } from './strategy.js';

/** All that a worker must have to run this spec. */
export function needsOf(strategy: Strategy, spec: RunSpec): Required<Needs> {
  const all = [{ strategy, spec }, ...(strategy.composite?.parts(spec) ?? [])].flatMap((part): Needs[] => [
    part.strategy.needs?.(part.spec) ?? {},
    { verifiers: part.strategy.verifier && [part.strategy.verifier(part.spec)] },
  ]);
  return {
    sandbox: all.some(({ sandbox }) => sandbox),
    project: all.some(({ project }) => project),
    interpreters: all.flatMap(({ interpreters = [] }) => interpreters),
    verifiers: all.flatMap(({ verifiers = [] }) => verifiers),
  };
}
