import { appendFileSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { holdsOutput } from '../../src/files/output/journal.js';
import { OutputFile } from '../../src/files/output/output-file.js';
import { OutputFolder } from '../../src/files/output/output-folder.js';
import { unrecordedFile, unrecordedFolder } from '../../src/files/output/unrecorded.js';
import { folderWith, inProcess } from '../local/programs-support.js';

/** Each use of `file` or `folder` is a new object, as in a new command. */
function place(files) {
  const root = folderWith(files);
  const at = (name) => join(root, name);
  const home = at('home');
  const folder = (name = 'out') => new OutputFolder(home, at(name));
  return {
    at,
    home,
    folder,
    read: (name) => readFileSync(at(name), 'utf8'),
    file: (name = 'out.csv') => new OutputFile(home, at(name)),
    put: (name, text) => folder().write(name, Buffer.from(text)),
    /** Leaves the record as a kill just after the last write would. */
    dropLastRecord() {
      const path = at(`home/outputs/${readdirSync(at('home/outputs')).find((name) => name.endsWith('.jsonl'))}`);
      writeFileSync(path, readFileSync(path, 'utf8').slice(0, -10));
    },
  };
}

describe('a folder', () => {
  test('has its edits kept by an output that is one of its files or subfolders', async () => {
    const { at, put, file, folder } = place({});
    await Promise.all(['sub/edited', 'sub/ours'].map((name) => put(name, '1')));
    writeFileSync(at('out/sub/edited'), 'mine');
    expect([await file('out/sub/edited').isEdited(), await file('out/sub/ours').isEdited()]).toEqual([true, false]);
    const again = ['edited', 'ours'].map((name) => folder('out/sub').write(name, Buffer.from('2')));
    expect(await Promise.all(again)).toEqual(['edited', 'written']);
  });

  test('keeps a file with no record that is newer than the job', async () => {
    const { at, home } = place({ 'out/new': 'mine' });
    const folder = new OutputFolder(home, at('out'), Date.now() - 60_000);
    expect(await folder.write('new', Buffer.from('ours'))).toBe('edited');
    expect(await new OutputFolder(home, at('out')).write('new', Buffer.from('later'))).toBe('edited');
    await folder.allowOverwrite(['new']);
    expect(await folder.write('new', Buffer.from('ours'))).toBe('written');
  });

  test('keeps what was edited or deleted until it is surrendered, and replaces the rest', async () => {
    const { at, read, put, folder } = place({ 'out/foreign': 'theirs' });
    const names = ['a/edited', 'deleted', 'ours', 'foreign'];
    const putAll = (text) => Promise.all(names.map((name) => put(name, text)));
    expect(await putAll('1')).toEqual(Array(4).fill('written'));
    writeFileSync(at('out/a/edited'), 'mine');
    rmSync(at('out/deleted'));
    expect(await putAll('2')).toEqual(['edited', 'deleted', 'written', 'written']);
    expect([read('out/a/edited'), readdirSync(at('out'))]).toEqual(['mine', ['a', 'foreign', 'ours']]);

    const { ino } = statSync(at('out/ours'));
    await folder().allowOverwrite(['deleted']);
    expect(await putAll('2')).toEqual(['edited', 'written', 'unchanged', 'unchanged']);
    expect(statSync(at('out/ours')).ino).toBe(ino);
    await folder().allowOverwrite(names);
    writeFileSync(at('out/a/edited'), 'mine, and later');
    expect(await put('a/edited', '2')).toBe('edited');
  });

  test('is written anew if it is missing, and is known under any name', async () => {
    const { at, home, put, folder } = place();
    for (const name of ['a', 'b']) await put(name, '1');
    symlinkSync(at('out'), at('alias'));
    rmSync(at('out/a'));
    expect([await folder('alias').write('a', Buffer.from('2')), holdsOutput(home, at('out'))]).toEqual([
      'deleted',
      true,
    ]);
    rmSync(at('out'), { recursive: true });
    expect(holdsOutput(home, at('out'))).toBe(false);
    expect([await put('a', '1'), await put('b', '1')]).toEqual(['written', 'written']);
  });

  test('is never left through a link', async () => {
    const { at, read, put, folder } = place({ 'far/a': 'theirs', 'out/x': '' });
    symlinkSync(at('far'), at('out/sub'));
    symlinkSync(at('far/a'), at('out/a'));
    expect([await put('sub/a', '1'), await put('sub/b/c', '1'), await put('a', '1')]).toEqual([
      'blocked',
      'blocked',
      'written',
    ]);
    expect([readdirSync(at('far')), read('far/a')]).toEqual([['a'], 'theirs']);
    expect(() => folder().assertMirrors(at('in'), ['sub/a'])).toThrow('sub is a link');
  });

  test('may lie in its input, but may not mirror onto it', async () => {
    const { at, folder } = place({ 'docs/a.md': 'a', 'docs/guide/a.md': 'b' });
    expect(() => folder('.').assertMirrors(at('docs'), ['docs/a.md'])).toThrow('would overwrite the input');
    expect(() => folder('.').assertMirrors(at('docs'), ['docs/z.md'])).toThrow('would add to the input');
    expect(() => folder('docs/guide').assertMirrors(at('docs'), ['a.md'])).toThrow('would overwrite the input');
    await folder('docs/out').write('a.md', Buffer.from('ours'));
    expect(() => folder('docs/out').assertMirrors(at('docs'), ['a.md'])).not.toThrow();
  });

  test.each(['before', 'after'])('still owns a file after a kill just %s it is replaced', async (moment) => {
    const { at, home, read, put } = place();
    await put('a', 'old');
    await inProcess(
      'files/output/output-folder.js',
      `const fs = (await import('node:fs')).default;
      fs.rename = (from, to) => { ${moment === 'after' ? 'fs.renameSync(from, to);' : ''} process.kill(process.pid, 'SIGKILL'); };
      await new built.OutputFolder(${JSON.stringify(home)}, ${JSON.stringify(at('out'))}).write('a', Buffer.from('new'));`,
    );
    expect([read('out/a'), await put('a', 'newer')]).toEqual([moment === 'after' ? 'new' : 'old', 'written']);
  });
});

describe('a single file', () => {
  test('stands once edited, and tells whether it lacks new results', async () => {
    const { at, read, file } = place({ 'out.csv': 'theirs' });
    expect(await file().write(['1'])).toBe('written');
    const { ino } = statSync(at('out.csv'));
    expect([await file().write(['1']), statSync(at('out.csv')).ino]).toEqual(['unchanged', ino]);
    writeFileSync(at('out.csv'), 'mine');
    expect([await file().write(['1']), await file().write(['2']), read('out.csv')]).toEqual([
      'edited',
      'withheld',
      'mine',
    ]);
    await file().allowOverwrite();
    expect(await file().write(['2'])).toBe('written');
    rmSync(at('out.csv'));
    expect([await file().write(['2']), readdirSync(at('.'))]).toEqual(['written', ['home', 'out.csv']]);
  });

  test('keeps an edit made while its content is prepared, or between two rows', async () => {
    const { at, read, file } = place();
    const live = file();
    await live.write(['head\n']);
    expect([await live.append('1\n'), await file().isEdited()]).toEqual([true, false]);
    function* slowly() {
      yield 'whole';
      appendFileSync(at('out.csv'), 'mine\n');
    }
    expect([await file().write(slowly()), await live.append('2\n')]).toEqual(['withheld', false]);
    expect(read('out.csv')).toBe('head\n1\nmine\n');
  });

  test.each([
    ['head\n', false],
    ['head\nro', false],
    ['head\nrow\n', false],
    ['Head\nro', true],
    ['head\nrow\nmine', true],
  ])('after a kill amid an append, %j counts as edited: %s', async (left, isEdited) => {
    const { at, file, dropLastRecord } = place();
    const live = file();
    await live.write(['head\n']);
    await live.append('row\n');
    dropLastRecord();
    writeFileSync(at('out.csv'), left);
    expect(await file().isEdited()).toBe(isEdited);
  });
});

describe('output that has no record', () => {
  const result = { text: '- Done', status: 'completed', passes: [], usage: { calls: 1 }, warnings: [], runId: 'b/1' };
  async function* rows() {
    for (const [index, id] of ['a', 'b', 'c'].entries()) yield { row: index + 1, id, cells: { id }, result };
  }
  const HEAD = 'id,result,status,stop_reason,passes,calls,cost,problems,run_id\r\n';
  const lines = (ids) => [...ids].map((id) => `${id},'- Done,completed,,0,1,,,b/1\r\n`).join('');

  test.each([
    [HEAD + lines('abc'), true, false],
    [HEAD + lines('ab'), false, false],
    [HEAD + lines('ab'), true, true],
    [HEAD + lines('abx'), false, true],
  ])("a table is a person's if it is not what was written then (%#)", async (content, isWhole, isEdited) => {
    const { file } = place({ 'out.csv': content });
    const input = { columns: ['id'], headers: ['id'] };
    await file().adopt((current) => unrecordedFile({ kind: 'csv', input, isWhole }, rows(), current));
    expect(await file().isEdited()).toBe(isEdited);
  });

  test.each([
    [true, 'deleted'],
    [false, 'written'],
  ])('so is a file in a folder (finished: %s)', async (isWhole, missing) => {
    const { put, folder } = place({ 'out/a.md': '- Done\n', 'out/b.md': 'mine' });
    await folder().adopt(() => unrecordedFolder(rows(), isWhole));
    expect([await put('a.md', '2'), await put('b.md', '2'), await put('c.md', '2')]).toEqual([
      'written',
      'edited',
      missing,
    ]);
  });
});
