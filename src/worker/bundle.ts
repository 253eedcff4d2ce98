import { createRequire } from 'node:module';
import { type BundleOptions, bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { builtFile, packageFile } from '../files/package-files.js';

/** Bundles a module that exports workflows. It must keep no state, because all workflows share one copy of it. */
export async function bundleWorkflows(
  entry: string,
  options: Partial<BundleOptions> = {},
  onSources?: (paths: string[]) => void,
): Promise<string> {
  const { code } = await bundleWorkflowCode({
    workflowsPath: entry,
    payloadConverterPath: builtFile('worker/payload-converter.cjs'),
    // No workflow then pays to build the schemas again.
    preloadModules: [entry],
    logger: new DefaultLogger('WARN'),
    webpackConfigHook: (config) => ({
      ...config,
      context: packageFile(''),
      // Stack traces need only the positions. The sources' text would be kept in memory by each thread.
      devtool: 'inline-nosources-source-map',
      plugins: [
        ...(config.plugins ?? []),
        (compiler) =>
          compiler.hooks.done.tap('sources', ({ compilation }) => onSources?.([...compilation.fileDependencies])),
      ],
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
