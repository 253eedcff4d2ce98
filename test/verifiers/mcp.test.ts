import { once } from 'node:events';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { verifiersSchema } from '../../src/config/verifiers.js';
import { createVerifiers } from '../../src/tools/verifiers/registry.js';
import { serve } from '../local/programs-support.js';
import { testPython } from '../support/python.js';

const baseFolder = import.meta.dirname;
const env = { PATH: process.env.PATH, TOKEN: 'made-up-token', WRONG: 'another-token' };
const check = (settings, input) =>
  createVerifiers({ declared: verifiersSchema.parse({ v: { type: 'mcp', ...settings } }), env, baseFolder }).run(
    'v',
    input,
  );
const setupError = (pattern) => ({ name: 'SetupError', message: expect.stringMatching(pattern) });

let python: string;
beforeAll(async () => {
  python = await testPython();
});

describe('FastMCP over HTTP', () => {
  let server: ReturnType<typeof execa>;
  let http: { url: string; tokenEnv: string };
  beforeAll(async () => {
    server = execa(python, ['fastmcp_server.py', '--http'], { cwd: baseFolder, reject: false });
    const [port] = await once(server.stdout, 'data');
    http = { url: `http://127.0.0.1:${Number(port)}/mcp`, tokenEnv: 'TOKEN' };
  });
  afterAll(() => void server.kill('SIGKILL'));
  const seven = { tool: 'is_multiple', arguments: { of: 7 } };

  test.each([
    ['true', seven, '49', 'SUCCESS', 'true'],
    ['false', seven, '50', 'FAILED', 'false'],
    ['isError', seven, 'many', 'FAILED', 'invalid literal'],
    ['exit code 0', { tool: 'run' }, '0', 'SUCCESS', 'exit_code'],
    ['exit code 2', { tool: 'run' }, '2', 'FAILED', 'exit_code'],
    ['a find', { tool: 'search', search: true }, 'Otters', 'SUCCESS', 'hold hands'],
    ['no find', { tool: 'search', search: true }, 'Bats', 'FAILED', ''],
    ['isError from a search', { tool: 'run', search: true }, 'x', 'INCONCLUSIVE', 'invalid literal'],
    ['silence', { tool: 'hang', seconds: 1 }, 'x', 'INCONCLUSIVE', 'no answer in 1 s'],
  ])('%s', async (_, settings, input, status, evidence) => {
    expect(await check({ ...http, ...settings }, input)).toEqual({
      status,
      evidence: expect.stringContaining(evidence),
    });
  });

  test.each([
    [{ tool: 'absent' }, /no tool absent.*is_multiple/],
    [{ tool: 'is_multiple' }, /takes \(number, of\)/],
    [{ tool: 'run', argument: 'code' }, /takes \(status\)/],
    [{ tool: 'run', tokenEnv: 'WRONG' }, /refused access/],
    [{ tool: 'run', tokenEnv: 'UNSET' }, /UNSET is not set/],
  ])("the operator's mistake is not blamed on the model: %j", async (settings, message) => {
    await expect(check({ ...http, ...settings }, '0')).rejects.toMatchObject(setupError(message));
  });
});

describe('FastMCP over stdio', () => {
  test('gets only the variables that are named, and their values stay out of the evidence', async () => {
    const settings = { command: [python, 'fastmcp_server.py'], tool: 'variables', passEnv: ['TOKEN'] };
    expect(await check(settings, 'TOKEN WRONG')).toEqual({ status: 'SUCCESS', evidence: '[TOKEN] unset' });
  });

  test('isError is no pass', async () => {
    expect(await check({ command: [python, 'fastmcp_server.py'], tool: 'run' }, 'x')).toMatchObject({
      status: 'FAILED',
    });
  });

  test('a server that dies is inconclusive, with its last words', async () => {
    expect(await check({ command: [python, '-c', 'import absent_module'], tool: 'run' }, '0')).toEqual({
      status: 'INCONCLUSIVE',
      evidence: expect.stringContaining('absent_module'),
    });
  });
});

test('a header is sent from its variable, and hidden when an error repeats it', async () => {
  const { url } = await serve((request, response) => response.writeHead(500).end(`bad ${request.headers['x-key']}`));
  expect(await check({ url, tool: 'run', headersEnv: { 'X-Key': 'TOKEN' } }, '0')).toEqual({
    status: 'INCONCLUSIVE',
    evidence: expect.stringMatching(/bad \[TOKEN\]$/),
  });
});
