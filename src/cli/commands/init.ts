import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { isAbsolute, join, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Command } from 'commander';
import { InputError, messageOf } from '../../core/errors.js';
import { packageFile } from '../../files/package-files.js';
import { say } from '../terminal.js';

const FILES = ['autoreason.yaml', 'task.md'];

export function init(program: Command): void {
  program
    .command('init')
    .description('write a commented config and task file')
    .argument('[folder]', 'where to write them', '.')
    .action((folder: string) => {
      for (const name of FILES) {
        const path = join(folder, name);
        say(writeTemplate(name, folder) ? `Wrote ${path}.` : `Kept ${path}, which exists.`);
      }
      const where = folder === '.' ? '' : `, in ${folder}`;
      say(`Next${where}: autoreason run task.md --model NAME (--model local is a tiny free one)`);
    });
}

/** False if the file exists, which is then left as it is. */
function writeTemplate(name: string, folder: string): boolean {
  const template = readFileSync(packageFile(`templates/${name}`), 'utf8');
  try {
    mkdirSync(folder, { recursive: true });
    const content = template.replace('{{schemas}}', () => schemasFrom(folder));
    writeFileSync(join(folder, name), content, { flag: 'wx' });
    return true;
  } catch (error) {
    const { code, syscall } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST' && syscall === 'open') return false;
    throw new InputError(`Cannot write ${name} in ${folder} (${messageOf(error)}). Name a folder that you can write.`);
  }
}

/** Relative where the package is installed in the project, so that the line holds in every clone of it. */
function schemasFrom(folder: string): string {
  const schemas = packageFile('schemas');
  const path = relative(realpathSync(folder), schemas);
  return path.startsWith('..') || isAbsolute(path) ? pathToFileURL(schemas).href : `./${path.replaceAll(sep, '/')}`;
}
