// Bundles the parser of mathematics into the one file that imports it, so that users need not install its package.
import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { licencesOf } from './licences.mjs';

export async function buildLatexParser(root) {
  const outfile = join(root, 'dist/tools/answers/latex-parser.js');
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints: ['src/tools/answers/latex-parser.ts'],
    outfile,
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node20',
    metafile: true,
  });
  appendFileSync(outfile, licencesOf(root, Object.keys(metafile.inputs)));
}
