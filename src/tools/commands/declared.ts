import { SetupError } from '../../core/errors.js';

const PLACES = {
  command: `under "commands" in the worker's config`,
  'check function': `in the worker's "checks" option`,
};

/** Looks up what a run names. Only the name travels in the workflow, so this worker may not have it. */
export function declared<T>(known: Record<string, T>, kind: keyof typeof PLACES, name: string): T {
  if (Object.hasOwn(known, name)) return known[name] as T;
  throw new SetupError(`No ${kind} is named "${name}". Declare it ${PLACES[kind]}.`);
}
