import { statSync } from 'node:fs';
import { basename, isAbsolute } from 'node:path';
import { isWithin } from '../../files/paths.js';
import { isPrivate } from '../project/snapshot.js';

/** The words of a shell command, roughly: enough to find the programs and files that it names. */
export function wordsOf(command: string): string[] {
  const quoted = [...command.matchAll(/"([^"]+)"|'([^']+)'/g)].map(([, double, single]) => double ?? single ?? '');
  return [...new Set([...quoted, ...command.split(/[\s;&|()<>="']+|::/).filter(Boolean)])];
}

/**
 * What to mount for a user's command: its programs, and the files outside `copied` that it names by absolute path.
 * A .env file is never mounted, since a model's code could print it.
 */
export function needsOf(command: string, copied?: string): { runtimes: string[]; readOnly: string[] } {
  const isOutside = (word: string): boolean => isAbsolute(word) && !(copied && isWithin(copied, word));
  const programs = [...command.matchAll(/(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*["']?([^\s;&|()"']+)/g)].map(
    ([, program = '']) => program,
  );
  return {
    runtimes: [...programs.filter((word) => isOutside(word) || !word.includes('/')), 'python3', 'node'],
    readOnly: wordsOf(command).filter((word) => isOutside(word) && isFile(word) && !isPrivate(basename(word))),
  };
}

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
