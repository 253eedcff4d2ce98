import { rm, rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';

/** Removes a file and, as git does, the folders under `root` that this leaves empty. */
export async function removeFile(root: string, name: string): Promise<void> {
  await rm(join(root, name), { force: true });
  try {
    for (let folder = dirname(name); folder !== dirname(folder); folder = dirname(folder))
      await rmdir(join(root, folder));
  } catch {
    // The folder holds something else.
  }
}
