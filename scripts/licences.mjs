import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Comments with the licence of each package that is among a bundle's inputs. */
export function licencesOf(root, inputs) {
  const packages = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  return [...packages].map((folder) => licenceOf(join(root, folder))).join('');
}

function licenceOf(folder) {
  const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const file = readdirSync(folder).find((one) => /^licen[cs]e/i.test(one));
  if (!file) throw new Error(`The build bundles ${name}, which has no licence file.`);
  return `/*! ${name} ${version}\n\n${readFileSync(join(folder, file), 'utf8').replaceAll('*/', '* /')}*/\n`;
}
