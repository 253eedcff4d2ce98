import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const folder = fileURLToPath(new URL('../../../shared/data/', import.meta.url));

/** The rows of a public data file. The files are not part of the project, so a test skips without them. */
export function sharedRows(context, name) {
  if (!existsSync(folder + name)) {
    console.warn(`Skipped "${context.task.name}": ../shared/data/${name} is absent.`);
    context.skip();
  }
  return readFileSync(folder + name, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}
