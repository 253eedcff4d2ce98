import { loadRegistry } from '../../config/plugins.js';
import { messageOf } from '../../core/errors.js';
import type { Header } from '../../core/job/batch.js';
import type { RunStore } from '../../store/store.js';
import { type Registry, registryOf } from '../../strategies/registry.js';
import type { OutputKind } from '../../strategies/strategy.js';
import type { Setup } from '../setup.js';
import { configOfJob } from './worker-settings.js';

/** With the plug-ins of the config that the job was started with. */
export async function registryOfJob(setup: Setup, store: RunStore, id: string): Promise<Registry> {
  return loadRegistry(await configOfJob(setup, store, id), setup.options.strategies);
}

/** A stored job stays readable, as a text, after its plug-in has gone. */
export async function outputKindOf(setup: Setup, store: RunStore, { id, strategy }: Header): Promise<OutputKind> {
  const known = registryOf(setup.options.strategies);
  if (known.find(strategy)) return known.outputOf(strategy);
  try {
    return (await registryOfJob(setup, store, id)).outputOf(strategy);
  } catch (error) {
    setup.log(`${messageOf(error)} The result of ${id} is read as a text.`);
    return 'text';
  }
}
