// Compiles the source, derives the command's flags, and bundles the review page, the LaTeX parser and the workflows.
// Bundling at each start would cost seconds and 100 MB.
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
  const scripts = readdirSync(join(root, 'scripts')).map((name) => join('scripts', name));
  const inputs = [...sources, ...scripts, 'package.json', 'tsconfig.json'].map((name) => join(root, name));
  return existsSync(bundlePath) && inputs.every((path) => statSync(path).mtimeMs <= statSync(bundlePath).mtimeMs);
}

if (!isCurrent()) {
  rmSync(dist, { recursive: true, force: true });
  const typescript = dirname(createRequire(import.meta.url).resolve('typescript/package.json'));
  execFileSync(process.execPath, [join(typescript, 'bin/tsc')], { cwd: root, stdio: ['ignore', 2, 2] });
  chmodSync(join(dist, 'cli/main.js'), 0o755);

  const { catalogueOf } = await import('../dist/cli/setting-flags.js');
  const { CATALOGUE_FILE } = await import('../dist/cli/flag-catalogue.js');
  const { BUILT_IN_REGISTRY } = await import('../dist/strategies/registry.js');
  writeFileSync(CATALOGUE_FILE, JSON.stringify(catalogueOf(BUILT_IN_REGISTRY)));

  const { buildPage } = await import('./build-page.mjs');
  await buildPage(root);
  const { buildLatexParser } = await import('./build-latex-parser.mjs');
  await buildLatexParser(root);

  const { bundleWorkflows } = await import('../dist/worker/bundle.js');
  writeFileSync(bundlePath, await bundleWorkflows(join(dist, 'workflows/index.js')));
}
