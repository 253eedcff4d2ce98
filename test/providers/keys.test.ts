import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, test } from 'vitest';
import { locateModel, resolveProviders } from '../../src/config/providers.js';
import { TASK, useLab } from '../support/lab.js';

const lab = useLab();

test('a model goes to the provider that its prefix names, and otherwise whole to the default', () => {
  const providers = resolveProviders({ vllm: { baseUrl: 'http://127.0.0.1:1/v1' } }, {});
  const place = (reference) => {
    const { provider, model } = locateModel(reference, providers);
    return `${provider.name} ${model}`;
  };
  expect(
    [
      'llama3.1:8b',
      'anthropic/claude',
      'ollama:llama3.1:8b',
      'openrouter:a/b:free',
      'vllm:x',
      'gemini',
      'constructor:x',
    ].map(place),
  ).toEqual([
    'openai llama3.1:8b',
    'openai anthropic/claude',
    'ollama llama3.1:8b',
    'openrouter a/b:free',
    'vllm x',
    'openai gemini',
    'openai constructor:x',
  ]);
});

test('each provider gets its own key and headers alone, and a keyless one gets none', async () => {
  const model = await lab.model();
  const { baseUrl } = model;
  const providers = { keyed: { baseUrl, apiKeyEnv: 'OTHER_KEY', headers: { 'x-team': 'docs' } }, keyless: { baseUrl } };
  const config = lab.write(
    'providers.yaml',
    JSON.stringify({ providers, criticModel: 'keyed:c', synthesizerModel: 'keyless:s' }),
  );
  const env = {
    ...model.env,
    OPENAI_API_KEY: 'default-key',
    OTHER_KEY: 'other-key',
    OPENAI_ORG_ID: 'org',
    OPENAI_CUSTOM_HEADERS: 'x-team: leak',
  };
  await lab.cli(['run', '--task', TASK, '--max-passes', '1', '--config', config], env);
  const seen = Object.fromEntries(
    model.calls.map(({ model, headers }) => [
      model,
      [headers.authorization, headers['x-team'], headers['openai-organization']],
    ]),
  );
  expect(seen).toEqual({
    scripted: ['Bearer default-key', undefined, undefined],
    c: ['Bearer other-key', 'docs', undefined],
    s: [undefined, undefined, undefined],
  });
});

test('a bad key parks with exit 3, a new one comes from the environment, and neither is ever written down', async () => {
  const [bad, good] = ['tok/BAD-0123456789abcdef', 'tok/GOOD-0123456789abcdef'];
  const model = await lab.model(({ headers: { authorization }, index, role }, usual) => {
    if (index === 0) return { status: 500, body: `Echo ${authorization}` };
    if (index > 2 && !authorization.includes('GOOD'))
      return {
        status: 401,
        body: JSON.stringify({ error: { message: `Bad ${authorization}` } }).replaceAll('/', '\\/'),
      };
    return role === 'critic'
      ? { content: `${usual} ${authorization}`, message: { reasoning: authorization } }
      : undefined;
  });
  const env = { ...model.env, AUTOREASON_LOG: 'debug', OPENAI_LOG: 'debug' };
  const parked = await lab.cli(['run', '--task', TASK, '--id', 'keys', '--max-passes', '2'], {
    ...env,
    OPENAI_API_KEY: bad,
  });
  expect([parked.status, parked.stdout]).toEqual([3, '']);
  expect(parked.stderr).toMatch(
    /key was refused.*Bad Bearer \[redacted\].*OPENAI_API_KEY[\s\S]*autoreason resume keys/,
  );
  const resumed = await lab.cli(['resume', 'keys', '--json'], { ...env, OPENAI_API_KEY: good });
  expect([resumed.status, resumed.json().usage.calls, model.calls.length]).toEqual([0, 13, 15]);

  const files = readdirSync(lab.home, { recursive: true })
    .map((name) => join(lab.home, name))
    .filter((path) => statSync(path).isFile());
  const everything = [parked.stderr, resumed.stderr, ...files.map((path) => readFileSync(path, 'latin1'))].join();
  // The server's database is among the files, so this reads history too.
  expect(readFileSync(join(lab.home, 'server/temporal.db-wal'), 'latin1')).toContain('Bearer [redacted]');
  expect(everything.includes('0123456789abcdef')).toBe(false);
});

test('doctor tries each model, and says how to fix what fails', async () => {
  const model = await lab.model((call) =>
    call.model === 'gone' ? { status: 404, body: { error: { message: 'No such model.' } } } : undefined,
  );
  const well = await lab.cli(['doctor'], model.env);
  expect([well.status, well.stdout]).toEqual([
    0,
    expect.stringMatching(/ok +Node[\s\S]*ok +Temporal[\s\S]*ok +model scripted/),
  ]);
  const ill = await lab.cli(
    ['doctor', '--model', 'gone', '--model', 'anthropic:claude-sonnet-4-5', '--json'],
    model.env,
  );
  expect(ill.status).toBe(1);
  expect(
    ill
      .json()
      .filter(({ status }) => status === 'fail')
      .map(({ message }) => message),
  ).toEqual([
    expect.stringContaining('The model gone was not found'),
    expect.stringContaining('ANTHROPIC_API_KEY is not set'),
  ]);
});

test('logging a client shows no key', () => {
  const client = lab.client({ OPENAI_API_KEY: 'key-0123456789abcdef' });
  expect(inspect(client, { depth: 9 }) + JSON.stringify(client)).not.toContain('0123456789abcdef');
});
