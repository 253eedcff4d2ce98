import { fileURLToPath } from 'node:url';

/** A file that ships with the package, by its path from the package's root. */
export function packageFile(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/** A compiled file, which another process or thread can run even when this code runs from source. */
export function builtFile(path: string): string {
  return packageFile(`dist/${path}`);
}
