import { execFileSync } from 'node:child_process';
import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { removeAbandonedWrites, writeAtomically } from '../../src/files/atomic.js';
import { createJsonFile, readJsonFile, writeJsonFile } from '../../src/files/json-file.js';
import { writeStreamed } from '../../src/files/output/streamed.js';
import { inProcess } from '../local/programs-support.js';

let folder = '';
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), 'writing-'));
});
afterEach(() => rmSync(folder, { recursive: true }));
const at = (name) => join(folder, name);
const read = (name) => readFileSync(at(name), 'utf8');

test('a JSON file goes in a private folder, and creating it never replaces one', async () => {
  await createJsonFile(at('job/a.json'), 1);
  await createJsonFile(at('job/a.json'), 2);
  expect(readJsonFile(at('job/a.json'))).toBe(1);
  await Promise.all([writeJsonFile(at('job/b.json'), 'written'), createJsonFile(at('job/b.json'), 'created')]);
  expect(readJsonFile(at('job/b.json'))).toBe('written');
  expect([readdirSync(at('job')), statSync(at('job')).mode & 0o777]).toEqual([['a.json', 'b.json'], 0o700]);
});

test('chunks reach the disk as they come, and the old file stays if they throw', async () => {
  writeFileSync(at('out'), 'old');
  async function* chunks() {
    yield 'first';
    await expect.poll(() => readdirSync(folder).map(read).sort()).toEqual(['first', 'old']);
    throw new Error('broken');
  }
  await expect(writeStreamed(at('out'), chunks())).rejects.toThrow('broken');
  expect(readdirSync(folder).map(read)).toEqual(['old']);
});

test('a link is followed only when asked, and a read-only file is replaced', async () => {
  writeFileSync(at('target'), 'old', { mode: 0o444 });
  for (const name of ['followed', 'row', 'record']) symlinkSync(at('target'), at(name));
  await writeStreamed(at('followed'), ['new']);
  await writeAtomically(at('row'), 'row');
  await writeJsonFile(at('record'), 1);
  expect(['target', 'row', 'record'].map(read)).toEqual(['new', 'row', '1']);
  expect(lstatSync(at('followed')).isSymbolicLink()).toBe(true);
});

test('a pipe is written to and not replaced', async () => {
  execFileSync('mkfifo', [at('pipe')]);
  const [received] = await Promise.all([readFile(at('pipe'), 'utf8'), writeStreamed(at('pipe'), ['a', 'b'])]);
  expect([received, statSync(at('pipe')).isFIFO()]).toEqual(['ab', true]);
});

test('what a kill leaves amid a write is hidden, and is removed with nothing else', async () => {
  await inProcess(
    'files/atomic.js',
    `(await import('node:fs')).default.rename = () => process.kill(process.pid, 'SIGKILL');
    await built.writeAtomically(${JSON.stringify(at('a.txt'))}, 'whole');`,
  );
  expect(readdirSync(folder).map((name) => [name[0], read(name)])).toEqual([['.', 'whole']]);
  const others = [`.${process.pid}.0`, '.env.1', 'a.txt.1'];
  for (const name of others) writeFileSync(at(name), '');
  removeAbandonedWrites(folder);
  expect(readdirSync(folder)).toEqual(others);
});
