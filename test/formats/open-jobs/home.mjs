// A home as one small file: its run store, and its server's database.
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { brotliCompressSync, brotliDecompressSync } from 'node:zlib';

/** Stands for the working folder in the paths that a job's own worker has saved. */
const FOLDER = '{{folder}}';
const KEPT = /^(jobs\/(?!.*\.lock)|server\/temporal\.db$)/;

export function writePacked(path, value) {
  writeFileSync(path, brotliCompressSync(JSON.stringify(value)));
}

export function readPacked(path) {
  return JSON.parse(brotliDecompressSync(readFileSync(path)).toString());
}

/** Each file's bytes as Latin-1, by its path in the home. */
export function filesOfHome(folder) {
  const home = join(folder, 'home');
  const names = readdirSync(home, { recursive: true }).filter(
    (name) => KEPT.test(name) && statSync(join(home, name)).isFile(),
  );
  const read = (name) => readFileSync(join(home, name), 'latin1');
  return Object.fromEntries(
    names
      .sort()
      .map((name) => [name, name.endsWith('worker.json') ? read(name).replaceAll(folder, FOLDER) : read(name)]),
  );
}

export function restoreHome(files, folder) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, 'home', name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, name.endsWith('worker.json') ? content.replaceAll(FOLDER, folder) : content, 'latin1');
  }
}

/** Each job's export by its id, as the client's store has it. */
export async function exportsOf(client) {
  const records = {};
  for (const { id } of await client.list()) {
    const record = await (await client.get(id)).record();
    records[id] = record.kind === 'batch' ? { ...record, runs: [...record.runs] } : record;
  }
  return JSON.parse(JSON.stringify(records));
}
