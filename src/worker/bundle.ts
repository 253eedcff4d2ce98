import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type BundleOptions, bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { InputError, messageOf } from '../core/errors.js';
import { builtFile, packageFile } from '../files/package-files.js';

/** Bundles a module that exports workflows. It must keep no state, because all workflows share one copy of it. */
export async function bundleWorkflows(entry: string, options: Partial<BundleOptions> = {}): Promise<string> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: entry,
    payloadConverterPath: builtFile('worker/payload-converter.cjs'),
    // No workflow then pays to build the schemas again.
    preloadModules: [entry],
    logger: new DefaultLogger('WARN'),
    webpackConfigHook: (config) => ({
      ...config,
      context: packageFile(''),
      // The exports of a preloaded module are frozen, which breaks zod's lazy fields. In one scope they are no exports.
      optimization: { ...config.optimization, concatenateModules: true },
      resolve: {
        ...config.resolve,
        // The entry may lie outside this package, and the SDK's own modules must still be found.
        modules: [...(config.resolve?.modules ?? []), ...(createRequire(import.meta.url).resolve.paths('zod') ?? [])],
        // A plug-in gets this copy of the package, whichever one its own folder has.
        alias: {
          ...config.resolve?.alias,
          'autoreason/strategies$': builtFile('strategies/index.js'),
          'autoreason/workflows$': builtFile('workflows/index.js'),
          'autoreason/core$': builtFile('core/index.js'),
        },
      },
    }),
    ...options,
  });
  return code;
}

const bundles = new Map<string, string>();

/** Our workflows, with the strategies of these modules. It takes seconds, so each process does it once. */
export async function bundleWithPlugins(paths: string[]): Promise<string> {
  const key = JSON.stringify(paths);
  const code = bundles.get(key) ?? (await bundleAnew(paths));
  bundles.set(key, code);
  return code;
}

async function bundleAnew(paths: string[]): Promise<string> {
  const ours = JSON.stringify(builtFile('workflows/index.js'));
  const source = [
    `import { createRunWorkflow } from ${ours};`,
    ...paths.map((path, index) => `import plugin${index} from ${JSON.stringify(path)};`),
    `export { autoreasonBatch, autoreasonBatchPage } from ${ours};`,
    `export const autoreasonRun = createRunWorkflow({ strategies: [${paths.map((_, index) => `plugin${index}`)}].flat() });`,
  ];
  const said: string[] = [];
  const logger = new DefaultLogger('ERROR', ({ message }) => said.push(message));
  const folder = await mkdtemp(join(tmpdir(), 'autoreason-bundle-'));
  try {
    await writeFile(join(folder, 'workflows.mjs'), source.join('\n'));
    return await bundleWorkflows(join(folder, 'workflows.mjs'), { logger });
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
