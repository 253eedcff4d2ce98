// Compiles the source and bundles the workflows. Bundling at each start would cost seconds and 100 MB.
import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

const root = fileURLToPath(new URL('..', import.meta.url));
const dist = join(root, 'dist');
const bundlePath = join(dist, 'workflow-bundle.js');

function isCurrent() {
  const sources = readdirSync(join(root, 'src'), { recursive: true }).map((name) => join('src', name));
  const inputs = [...sources, 'package.json', 'tsconfig.json', 'scripts/build.mjs'].map((name) => join(root, name));
  return existsSync(bundlePath) && inputs.every((path) => statSync(path).mtimeMs <= statSync(bundlePath).mtimeMs);
}

if (!isCurrent()) {
  rmSync(dist, { recursive: true, force: true });
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  execFileSync(process.execPath, [join(typescript, 'bin/tsc')], { cwd: root, stdio: ['ignore', 2, 2] });
  chmodSync(join(dist, 'cli/main.js'), 0o755);

  const { bundleWorkflowCode, DefaultLogger } = await import('@temporalio/worker');
  const { code } = await bundleWorkflowCode({
    workflowsPath: join(dist, 'workflows/index.js'),
    payloadConverterPath: join(dist, 'worker/payload-converter.cjs'),
    // These hold no state, so all workflows share one copy and none pays to build the schemas again.
    preloadModules: [join(dist, 'workflows/index.js')],
    logger: new DefaultLogger('WARN'),
    // The exports of a preloaded module are frozen, which breaks zod's lazy fields. In one scope they are no exports.
    webpackConfigHook: (config) => ({
      ...config,
      context: root,
      optimization: { ...config.optimization, concatenateModules: true },
    }),
  });
  writeFileSync(bundlePath, code);
}
