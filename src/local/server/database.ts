import { closeSync, existsSync, openSync, readSync, rmSync } from 'node:fs';
import type { ServerPaths } from './record.js';

/** In SQLite's file header. It is 0 unless `auto_vacuum` is on. */
const LARGEST_ROOT_PAGE = { position: 52, length: 4 };

/** Whether the file gives up the pages of what is deleted. One that release 1.0 made keeps them. */
export function shrinksByItself(database: string): boolean {
  const field = Buffer.alloc(LARGEST_ROOT_PAGE.length);
  const file = openSync(database, 'r');
  try {
    readSync(file, field, LARGEST_ROOT_PAGE);
  } finally {
    closeSync(file);
  }
  return field.readUInt32BE() !== 0;
}

/** The server's flags for its database. It takes up the request to compact it, if there is one. */
export function databaseFlags({ database, compactRequest }: ServerPaths): string[] {
  const isNew = !existsSync(database);
  const compacts = !isNew && existsSync(compactRequest);
  rmSync(compactRequest, { force: true });
  // Once a file has a page, only VACUUM can change this setting. The server runs each pragma as SQL, in any order.
  const shrinking = isNew || (compacts && !shrinksByItself(database)) ? 'FULL; VACUUM' : 'FULL';
  const pragmas = [
    'journal_mode=WAL',
    // The server's one connection would wait for the disk at every commit. A kill still loses nothing. A power cut may
    // lose the last commits, and leaves the file sound.
    'synchronous=NORMAL',
    `auto_vacuum=${shrinking}${compacts ? '; PRAGMA wal_checkpoint(TRUNCATE)' : ''}`,
  ];
  return ['--db-filename', database, ...pragmas.flatMap((pragma) => ['--sqlite-pragma', pragma])];
}
