import { readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';

/** An entry of a folder of packages. A link is made again, since a mount would follow it out of the project's copy. */
export interface Entry {
  path: string;
  link?: string;
}

const CACHE = /^\.(?:.*(?:cache|te?mp)|vite|vitest|astro|nx|turbo)$/i;

/** Bubblewrap takes 9,000 arguments, and an entry needs three. */
const MAX_ENTRIES = 2500;

/** What to show of each folder: all but its caches. A folder with more entries than can be mounted is left out. */
export function entriesOf(folders: readonly string[]): Map<string, Entry[]> {
  const shown = new Map<string, Entry[]>();
  let room = MAX_ENTRIES;
  for (const folder of folders) {
    const found = readdirSync(folder, { withFileTypes: true }).filter(({ name }) => !CACHE.test(name));
    if (found.length > room) continue;
    room -= found.length;
    const entries = found.map((entry) => {
      const path = join(folder, entry.name);
      return { path, link: entry.isSymbolicLink() ? readlinkSync(path) : undefined };
    });
    shown.set(folder, entries);
  }
  return shown;
}
