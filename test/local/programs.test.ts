import { existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { SetupError } from '../../src/core/errors.js';
import { unpack } from '../../src/local/archive.js';
import { programsFor } from '../../src/local/program-table.js';
import { findOrInstall, findProgram, which } from '../../src/local/programs.js';
import { folderWith, inProcess, serve, sha256 } from './programs-support.js';

const SCRIPT = '#!/bin/sh\necho made-up\n';
const printing = (text) => `#!/bin/sh\necho "${text}"\n`;

/** A made-up program, released on a loopback server. */
async function released({
  path = 'made-up',
  script = SCRIPT,
  sum = '',
  send = (response, bytes) => response.end(bytes),
}) {
  const source = folderWith({ [path]: script });
  const { stdout: archive } = await execa('tar', ['-czf', '-', path], {
    cwd: source,
    encoding: 'buffer',
    stripFinalNewline: false,
  });
  const server = await serve((request, response) => {
    if (request.url === '/sums') response.end(`${'0'.repeat(64)}  other.zip\n${sum || sha256(archive)}  ./a.tar.gz\n`);
    else if (request.url === '/a.tar.gz') response.writeHead(302, { location: '/moved' }).end();
    else send(response, archive);
  });
  const program = {
    title: 'Made-up',
    command: 'made-up',
    setting: 'MADE_UP_BIN',
    version: '1',
    release: { archive: `${server.url}/a.tar.gz`, checksums: `${server.url}/sums` },
    remedy: 'Run `get made-up`',
  };
  const downloads = () => server.requests.filter((url) => url === '/moved').length;
  return { program, downloads, env: { AUTOREASON_CACHE: folderWith(), PATH: '' } };
}

test('a setting comes before PATH, and a wrong setting is never passed over', async () => {
  const folder = folderWith({
    'a/temporal': printing('temporal version 1.7.0 (Server 1.31.0)'),
    'b/mine': SCRIPT,
    'c/temporal': 'not executable',
  });
  const env = { PATH: [join(folder, 'c'), join(folder, 'a')].join(delimiter) };
  const find = (setting) =>
    findProgram('temporal', { env: { ...env, AUTOREASON_TEMPORAL_BIN: setting }, fetch: false });
  expect(await find('')).toBe(join(folder, 'a/temporal'));
  expect(await find(join(folder, 'b/mine'))).toBe(join(folder, 'b/mine'));
  await expect(find(folder)).rejects.toThrow(/AUTOREASON_TEMPORAL_BIN names .* not a program/);
});

test.each([
  ['temporal', 'temporal version 1.7.2 (Server 1.31.0, UI 2.49.1)', undefined],
  ['temporal', 'temporal version 0.11.0 (server 1.22.4) (ui 2.21.3)', 'has server version 1.22.4'],
  ['temporal', 'temporal version 0.0.0-DEV (Server 1.31.0, UI 2.49.1)', undefined],
  ['ollama', 'Warning: could not connect to a running Ollama instance\nWarning: client version is 0.24.0', undefined],
  ['ollama', 'ollama version is 0.40.1', 'has version 0.40.1'],
  ['ollama', 'usage: ollama', 'does not tell its version'],
])('%s on PATH is used only at a version known to work: %s', async (name, printed, objection) => {
  const bin = folderWith({ [name]: printing(printed) });
  const options = { env: { PATH: bin, AUTOREASON_CACHE: folderWith() }, fetch: false };
  const found = findProgram(name, options);
  if (objection) await expect(found).rejects.toThrow(new RegExp(`${objection}.* set AUTOREASON_\\w+ to try yours`));
  else expect(await found).toBe(join(bin, name));
  expect(await findProgram(name, { ...options, proven: printed })).toBe(join(bin, name));
});

test('the Temporal CLI that is installed counts as known to work', async () => {
  const installed = await findProgram('temporal');
  const env = { PATH: dirname(installed), AUTOREASON_CACHE: folderWith() };
  expect(await findProgram('temporal', { env, fetch: false })).toBe(installed);
});

test('in place of another version on PATH, the known one is installed, and the user is told why', async () => {
  const { program, env } = await released({});
  const lines = [];
  const PATH = folderWith({ 'made-up': printing('made-up version 2.0.0') });
  const options = { env: { ...env, PATH }, log: (line) => lines.push(line) };
  const found = await findOrInstall(
    { ...program, works: { printed: /version (\S+)/, of: 'version', range: '1' } },
    options,
  );
  expect((await execa(found)).stdout).toBe('made-up');
  expect(lines[0]).toMatch(/has version 2.0.0, and only 1 is known to work, so it is not used/);
});

test.each(['made-up.tar.zst', 'made-up.zip'])('%s is unpacked with no other program', async (name) => {
  const archive = readFileSync(new URL(`../fixtures/${name}`, import.meta.url));
  const { url } = await serve(({ url }, response) =>
    response.end(url === '/sums' ? `${sha256(archive)}  ${name}` : archive),
  );
  const { program, env } = await released({});
  const release = { archive: `${url}/${name}`, checksums: `${url}/sums` };
  const code = `console.log(await built.findOrInstall(${JSON.stringify({ ...program, release })}, {}))`;
  const { stdout: found, stderr } = await inProcess('local/programs.js', code, { env, extendEnv: false });
  expect(stderr).toBe('');
  expect((await execa(found)).stdout).toBe('made-up');
  expect(readFileSync(join(found, '../../lib/data'), 'utf8')).toBe('0123456789'.repeat(100_000));
});

test.each(['a.tar.zst', 'a.zip', 'a.tar.gz'])('an unreadable %s is an error', async (name) => {
  const folder = folderWith({ [name]: 'This is no archive. '.repeat(100) });
  await expect(unpack(join(folder, name), folder)).rejects.toThrow();
});

test('the working folder is searched only if PATH names it', () => {
  const before = process.cwd();
  onTestFinished(() => process.chdir(before));
  process.chdir(folderWith({ mine: SCRIPT, 'bin/mine': SCRIPT }));
  for (const PATH of [undefined, '', delimiter, `/absent${delimiter}`]) expect(which('mine', { PATH })).toBeUndefined();
  expect(which('mine', { PATH: `${delimiter}bin` })).toBe(join(process.cwd(), 'bin/mine'));
  expect(which('mine', { PATH: '.' })).toBe(join(process.cwd(), 'mine'));
  expect(which('./mine', {})).toBe(join(process.cwd(), 'mine'));
});

test('fetch: false downloads and writes nothing, and names the install command', async () => {
  const { program, env, downloads } = await released({});
  await expect(findOrInstall(program, { env, fetch: false })).rejects.toEqual(
    new SetupError('Made-up is not installed. Run `get made-up`, or set MADE_UP_BIN.'),
  );
  expect([downloads(), readdirSync(env.AUTOREASON_CACHE)]).toEqual([0, []]);
});

test.each(['made-up', 'bin/made-up'])('an archive that holds %s is installed once, and again if lost', async (path) => {
  const { program, env, downloads } = await released({ path });
  const found = await findOrInstall(program, { env });
  expect((await execa(found)).stdout).toBe('made-up');
  expect(await findOrInstall(program, { env, fetch: false })).toBe(found);
  rmSync(found);
  expect(existsSync(await findOrInstall(program, { env }))).toBe(true);
  expect(downloads()).toBe(2);
});

test.each([
  [{ sum: 'f'.repeat(64) }, 'checksum is wrong'],
  [{ send: (response) => response.writeHead(404).end() }, 'HTTP 404'],
  [{ path: 'another' }, 'holds no made-up'],
  [{ script: '#!/bin/sh\necho wrong libc >&2; exit 1' }, 'wrong libc'],
])('a bad release is refused and not cached: %#', async (fault, message) => {
  const { program, env } = await released(fault);
  await expect(findOrInstall(program, { env })).rejects.toThrow(new RegExp(`^Made-up.*${message}.*get made-up.*$`));
  await expect(findOrInstall(program, { env, fetch: false })).rejects.toThrow(SetupError);
});

test('a cache that cannot be written is a fault of the set-up', async () => {
  const { program } = await released({});
  const env = { AUTOREASON_CACHE: join(folderWith({ file: '' }), 'file'), PATH: '' };
  await expect(findOrInstall(program, { env })).rejects.toThrow(/^Made-up is not installed.*AUTOREASON_CACHE/);
});

test('micromamba is asked first, for conda-forge alone, and the release is next if it fails', async () => {
  const { program, env, downloads } = await released({});
  const bin = folderWith({ micromamba: '#!/bin/sh\necho "$@" > "$0.args"; exit 1' });
  await findOrInstall({ ...program, conda: 'made-up=1' }, { env: { ...env, PATH: bin } });
  expect(readFileSync(join(bin, 'micromamba.args'), 'utf8')).toContain(
    '--override-channels --channel conda-forge made-up=1',
  );
  expect(downloads()).toBe(1);
});

test('after a kill amid the download, three processes at once share one new install', async () => {
  let stall = true;
  const { program, env, downloads } = await released({
    send: (response, bytes) => (stall ? response.write(bytes.subarray(0, 20)) : response.end(bytes)),
  });
  const code = `console.log(await built.findOrInstall(${JSON.stringify(program)}, ${JSON.stringify({ env })}))`;
  const victim = inProcess('local/programs.js', code);
  await expect.poll(downloads, { timeout: 60_000 }).toBe(1);
  victim.kill('SIGKILL');
  await victim;
  stall = false;
  const results = await Promise.all([1, 2, 3].map(() => inProcess('local/programs.js', code)));
  expect(new Set(results.map(({ stdout }) => stdout)).size).toBe(1);
  expect((await execa(results[0].stdout)).stdout).toBe('made-up');
  expect(downloads()).toBe(2);
});

test('each system gets the archive that the makers publish for it', () => {
  const names = (...system) =>
    Object.values(programsFor(...system)).map(({ release }) => release?.archive.split('/').at(-1));
  expect(names('linux', 'x64')).toEqual([
    'temporal_cli_1.7.0_linux_amd64.tar.gz',
    'ollama-linux-amd64.tar.zst',
    undefined,
  ]);
  expect(names('darwin', 'arm64')).toEqual(['temporal_cli_1.7.0_darwin_arm64.tar.gz', 'ollama-darwin.tgz', undefined]);
  expect(names('linux', 's390x')).toEqual([undefined, undefined, undefined]);
});
