import { statSync } from 'node:fs';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DefaultLogger } from '@temporalio/worker';
import { InputError, messageOf } from '../core/errors.js';
import { hash } from '../core/random.js';
import { readJsonFile, writeJsonFile } from '../files/json-file.js';
import { builtFile } from '../files/package-files.js';
import { bundleWorkflows } from './bundle.js';

interface Bundle {
  code: string;
  /** The stamp of each file that went into it, by its path. */
  sources: Record<string, string>;
}

/** Our workflows, with the strategies of these modules. Bundling takes seconds, so `home` keeps it until a source changes. */
export async function bundleWithPlugins(paths: string[], home: string): Promise<string> {
  const file = join(home, 'bundles', `${hash(JSON.stringify([builtFile(''), paths]))}.json`);
  const kept = readJsonFile<Bundle>(file);
  if (kept && Object.entries(kept.sources).every(([path, stamp]) => stampOf(path) === stamp)) return kept.code;
  const bundle = await bundleAnew(paths);
  // A fleet's worker may have no home that it can write.
  await writeJsonFile(file, bundle).catch(() => {});
  return bundle.code;
}

function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats?.isFile() ? `${stats.size} ${stats.ctimeMs}` : undefined;
}

async function bundleAnew(paths: string[]): Promise<Bundle> {
  const ours = JSON.stringify(builtFile('workflows/index.js'));
  const source = [
    `import { createRunWorkflow } from ${ours};`,
    ...paths.map((path, index) => `import plugin${index} from ${JSON.stringify(path)};`),
    `export * from ${ours};`,
    `export const autoreasonRun = createRunWorkflow({ strategies: [${paths.map((_, index) => `plugin${index}`)}].flat() });`,
  ];
  const said: string[] = [];
  const logger = new DefaultLogger('ERROR', ({ message }) => said.push(message));
  const folder = await mkdtemp(join(tmpdir(), 'autoreason-bundle-'));
  try {
    await writeFile(join(folder, 'workflows.mjs'), source.join('\n'));
    const sources: Bundle['sources'] = {};
    const code = await bundleWorkflows(join(folder, 'workflows.mjs'), { logger }, (read) => {
      for (const path of read) {
        const stamp = !path.startsWith(folder) && stampOf(path);
        if (stamp) sources[path] = stamp;
      }
    });
    return { code, sources };
  } catch (error) {
    const cause = /^Module .*/m.exec(said.join('\n'))?.[0] ?? messageOf(error).split('These modules')[0]?.trim();
    throw new InputError(
      `The plug-ins ${paths.join(', ')} cannot be bundled: ${cause}. A strategy runs in a workflow, where Node's modules do not exist, so do I/O in a verifier or a check command.`,
      { cause: error },
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
