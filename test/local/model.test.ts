import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startOllama } from '../../src/local/model/ollama.js';
import { startSerialProxy } from '../../src/local/model/serial-proxy.js';
import { startLocalModel } from '../../src/local/model/start.js';
import { copyTokenizer } from '../../src/local/model/tokenizer.js';
import { fetchWeights, lookUpWeights } from '../../src/local/model/weights.js';
import { folderWith, inProcess, isAlive, serve, sha256 } from './programs-support.js';

describe('the weights', () => {
  const contents = { 'config.json': Buffer.from('{}'), 'model.safetensors': Buffer.alloc(10e6, 7) };
  const files = Object.fromEntries(Object.entries(contents).map(([name, bytes]) => [name, sha256(bytes)]));
  const weights = { repository: 'maker/model', revision: 'abc', files };

  async function hub(sendWeights) {
    const server = await serve((request, response) => {
      const name = request.url.replace('/maker/model/resolve/abc/', '');
      response.setHeader('content-length', contents[name].length);
      if (name === 'config.json') response.end(contents[name]);
      else sendWeights(response, contents[name]);
    });
    const [folder, lines] = [folderWith(), []];
    const env = { HF_ENDPOINT: `${server.url}/` };
    return {
      ...server,
      folder,
      lines,
      fetch: () => fetchWeights(weights, folder, { env, log: (line) => lines.push(line) }),
    };
  }

  test('come from HF_ENDPOINT with progress, outlast a dropped connection, and are fetched once', async () => {
    let drops = 1;
    const { fetch, folder, lines, requests } = await hub((response, bytes) =>
      drops-- > 0 ? response.write(bytes.subarray(0, 1000), () => response.destroy()) : response.end(bytes),
    );
    await fetch();
    await fetch();
    expect(sha256(readFileSync(join(folder, 'model.safetensors')))).toBe(files['model.safetensors']);
    expect(lines).toContain('model.safetensors: 50% of 10 MB');
    expect(requests).toHaveLength(3);
  });

  test('leave nothing behind when they are not the pinned ones', async () => {
    const { fetch, folder } = await hub((response, bytes) => response.end(Buffer.alloc(bytes.length)));
    await expect(fetch()).rejects.toThrow(/checksum is wrong.*HF_ENDPOINT/);
    expect(readdirSync(folder)).toEqual(['config.json']);
  });
});

describe('a model that the user names', () => {
  async function lookUp(names, template) {
    const listing = {
      sha: 'abc',
      siblings: names.map((rfilename) => ({
        rfilename,
        lfs: /tensors/.test(rfilename) ? { sha256: 'f0' } : undefined,
      })),
      config: { tokenizer_config: { chat_template: template } },
    };
    const { url } = await serve((request, response) =>
      request.url.startsWith('/api/models/maker/model?')
        ? response.end(JSON.stringify(listing))
        : response.writeHead(404).end(),
    );
    return (repository) => lookUpWeights(repository, folderWith(), { env: { HF_ENDPOINT: url } });
  }

  test('is fetched at one revision, and only the files that the import needs', async () => {
    const names = ['config.json', 'model-1-of-2.safetensors', 'onnx/model.onnx', '../model.safetensors', 'README.md'];
    const weightsOf = await lookUp(names, '<|im_start|>');
    expect(await weightsOf('maker/model')).toStrictEqual({
      repository: 'maker/model',
      revision: 'abc',
      files: { 'config.json': undefined, 'model-1-of-2.safetensors': 'f0' },
    });
    await expect(weightsOf('maker/other')).rejects.toThrow(/HTTP 404.*Check its name/);
  });

  test.each([
    [['model.gguf'], '<|im_start|>'],
    [['model.safetensors'], '[INST]'],
    [['model.safetensors'], undefined],
  ])('is refused before its download if it has %j and the template %j', async (names, template) => {
    await expect((await lookUp(names, template))('maker/model')).rejects.toThrow(/ChatML.*ollama:NAME/);
  });

  test("keeps its tokenizer's own pattern, or else gets the one that Ollama knows by this hash", async () => {
    const patternsOf = async (pretokenizers) => {
      const folder = folderWith({ from: JSON.stringify({ pre_tokenizer: { pretokenizers } }) });
      await copyTokenizer(join(folder, 'from'), join(folder, 'to'));
      const steps = JSON.parse(readFileSync(join(folder, 'to'), 'utf8')).pre_tokenizer.pretokenizers;
      return steps.flatMap(({ pattern }) => pattern?.Regex ?? []);
    };
    expect(await patternsOf([{ type: 'Split', pattern: { Regex: 'own' } }])).toEqual(['own']);
    expect((await patternsOf([{ type: 'ByteLevel' }])).map(sha256)).toEqual([
      '1ff7f41064896984db5d1bb6ff64fa4bc29007d08c1b439e505b7392777a319e',
    ]);
  });
});

describe('the private server', () => {
  // Like Ollama, it has a child of its own.
  const standIn = `#!${process.execPath}
    const runner = require('child_process').spawn('sleep', ['100']);
    const [host, port] = process.env.OLLAMA_HOST.split(':');
    const facts = JSON.stringify({ pids: [process.pid, runner.pid], env: process.env });
    require('http').createServer((request, response) => response.end(facts)).listen(port, host);`;
  const factsAt = async (origin) => (await fetch(origin)).json();

  test("keeps away from the user's Ollama, and ends with its children on stop", async () => {
    const folder = folderWith({ ollama: standIn });
    const env = { PATH: process.env.PATH, HOME: '/users', OLLAMA_MODELS: '/users/models', OLLAMA_ORIGINS: '*' };
    const ollama = await startOllama(join(folder, 'ollama'), folder, env);
    const facts = await factsAt(ollama.origin);
    await ollama.stop();
    expect(facts.env).toMatchObject({ HOME: folder, OLLAMA_MODELS: join(folder, 'models') });
    expect(facts.env).not.toHaveProperty('OLLAMA_ORIGINS');
    await expect.poll(() => facts.pids.filter(isAlive), { timeout: 30_000 }).toEqual([]);
  });

  test.each(["process.kill(process.pid, 'SIGKILL')", '// ends without stop'])(
    'ends with its parent: %s',
    async (end) => {
      const folder = folderWith({ ollama: standIn });
      const { stdout } = await inProcess(
        'local/model/ollama.js',
        `const { origin } = await built.startOllama('${folder}/ollama', '${folder}', { PATH: process.env.PATH });
       console.log(await (await fetch(origin)).text()); ${end}`,
      );
      const { pids } = JSON.parse(stdout);
      expect(pids).toHaveLength(2);
      await expect.poll(() => pids.filter(isAlive), { timeout: 30_000 }).toEqual([]);
    },
  );

  test('says why it did not start', async () => {
    const folder = folderWith({ ollama: '#!/bin/sh\necho no such library >&2; exit 1' });
    await expect(startOllama(join(folder, 'ollama'), folder, {})).rejects.toThrow(
      /no such library.*AUTOREASON_OLLAMA_BIN/,
    );
  });
});

test('two proxies let one request through at a time, and a caller who gives up frees the lock', async () => {
  let [active, most] = [0, 0];
  const { url, requests } = await serve((request, response) => {
    most = Math.max(most, ++active);
    response.on('close', () => active--);
    if (request.url !== '/hang') setTimeout(() => request.pipe(response), 50);
  });
  const lock = join(folderWith(), 'turn');
  const proxies = [await startSerialProxy(url, lock), await startSerialProxy(url, lock)];
  for (const { close } of proxies) onTestFinished(close);
  const echo = async (n) => (await fetch(proxies[n % 2].origin, { method: 'POST', body: String(n) })).text();
  expect(await Promise.all([0, 1, 2, 3].map(echo))).toEqual(['0', '1', '2', '3']);
  expect(most).toBe(1);

  const caller = new AbortController();
  const hang = () => fetch(`${proxies[0].origin}/hang`, { signal: caller.signal }).catch(() => {});
  const abandoned = [hang(), hang()];
  await expect.poll(() => requests, { timeout: 30_000 }).toContain('/hang');
  caller.abort();
  await Promise.all(abandoned);
  expect(await Promise.all([4, 5].map(echo))).toEqual(['4', '5']);
});

// It downloads Ollama and the model, so it runs only on request.
test.runIf(process.env.AUTOREASON_TEST_LOCAL_MODEL)(
  'two real servers at once each answer within a schema',
  { timeout: 900_000 },
  async () => {
    const home = folderWith();
    const schema = {
      type: 'object',
      properties: {
        order: {
          enum: [
            ['X', 'Y'],
            ['Y', 'X'],
          ],
        },
      },
      required: ['order'],
    };
    const ask = async () => {
      const { baseUrl, model, stop } = await startLocalModel('', { env: { ...process.env, HOME: home } });
      onTestFinished(stop);
      const response = await fetch(`${baseUrl}/chat/completions`, {
        method: 'POST',
        body: JSON.stringify({
          model,
          temperature: 0,
          messages: [{ role: 'user', content: 'Put X and Y in order. Reply in JSON.' }],
          response_format: { type: 'json_schema', json_schema: { name: 'order', schema } },
        }),
      });
      return JSON.parse((await response.json()).choices[0].message.content).order.sort();
    };
    expect(await Promise.all([ask(), ask()])).toEqual([
      ['X', 'Y'],
      ['X', 'Y'],
    ]);
    expect(existsSync(join(home, '.ollama'))).toBe(false);
  },
);
