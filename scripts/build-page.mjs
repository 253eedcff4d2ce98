// Bundles the review page, with the licences of the packages that it holds.
import { appendFileSync, copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './licences.mjs';

export async function buildPage(root) {
  const [source, outdir] = ['src', 'dist'].map((top) => join(root, top, 'review/page'));
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['main.tsx', 'styles/index.css'].map((name) => ({ in: join(source, name), out: 'app' })),
    outdir,
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome120', 'firefox125', 'safari17'],
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);

  // dependency-cruiser cannot parse JSX, so the page's layer is checked here.
  const stray = inputs.find((path) => /^src\/(?!core\/|review\/(page\/|api\.ts$))/.test(path));
  if (stray) throw new Error(`The review page may import only core and its API, and it imports ${stray}.`);

  appendFileSync(join(outdir, 'app.js'), licencesOf(root, inputs));
  copyFileSync(join(source, 'index.html'), join(outdir, 'index.html'));
}
