import { accessSync, constants, existsSync, realpathSync, type Stats, statSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { InputError } from '../../core/errors.js';

function statOf(path: string): Stats | undefined {
  return existsSync(path) ? statSync(path) : undefined;
}

function isSame(a: Stats | undefined, b: Stats | undefined): boolean {
  return a !== undefined && b !== undefined && a.dev === b.dev && a.ino === b.ino;
}

/** Refuses, before anything is spent, a place that cannot be written or that is an input under any name. */
export function assertWritable(path: string, kind: 'file' | 'folder', inputs: (string | undefined)[]): void {
  const target = statOf(path);
  for (const input of inputs.flatMap((one) => one ?? [])) {
    const source = statOf(input);
    if (isSame(target, source) && !target?.isCharacterDevice()) {
      throw new InputError(`--out ${path} would overwrite the input ${input}. Choose another place.`);
    }
    if (kind === 'file' && isSame(statOf(dirname(target ? realpathSync(path) : resolve(path))), source)) {
      throw new InputError(`--out ${path} is in the input folder, where it would become a row. Choose another place.`);
    }
  }
  if (target && target.isDirectory() !== (kind === 'folder')) {
    throw new InputError(
      `--out ${path} is not a ${kind}. Name a ${kind}${kind === 'folder' ? ', or a file that ends in .jsonl or .csv' : ''}.`,
    );
  }
  let existing = resolve(path);
  while (!existsSync(existing)) existing = dirname(existing);
  try {
    if (!target && !statSync(existing).isDirectory()) throw new Error('not a folder');
    accessSync(existing, constants.W_OK);
  } catch {
    throw new InputError(
      `--out ${path} cannot be written, because ${existing} is no folder that you may write to. Choose another place.`,
    );
  }
}
