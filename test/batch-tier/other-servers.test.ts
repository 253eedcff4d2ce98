// The batch tier against Batch servers that others wrote.
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import getPort from 'get-port';
import { expect, onTestFinished } from 'vitest';
import { TASK, until, useLab } from '../support/lab.js';
import { pythonWith } from '../support/python.js';
import { slowTest } from '../support/slow.js';
import { rowsOf } from './support.js';

const lab = useLab();
const INSTALL_AND_RUN_MS = 900_000;
const QUICK = { batchWait: '2s', batchPoll: '300ms' };
const input = [1, 2, 3].map((item) => ({ task: `${TASK} Item ${item}.` }));

/** Starts a program of a Python's, and waits until it answers at `address`. */
async function serve(python, program, args, address, env) {
  const server = execa(join(dirname(python), program), args, { cwd: lab.folder, env, reject: false, stdio: 'ignore' });
  onTestFinished(() => server.kill('SIGKILL'));
  await until(() => fetch(address).catch(() => false), program);
}

slowTest(
  "whole tournaments run through OGX's Batch API, and leave no file there",
  async () => {
    const python = await pythonWith('test-ogx-1.5.0', ['ogx==1.5.0', 'aiosqlite', 'sqlalchemy', 'greenlet'], '3.12');
    const model = await lab.model();
    const port = await getPort();
    const baseUrl = `http://127.0.0.1:${port}/v1`;
    const file = lab.write('ogx.yaml', JSON.stringify(ogxConfig(model.baseUrl, port)));
    await serve(python, 'ogx', ['run', file, '--insecure'], `${baseUrl}/health`, { OGX_CONFIG_DIR: lab.folder });
    const client = lab.client({}, { config: { providers: { ogx: { baseUrl, ...QUICK } } } });
    const batch = await client.startBatch({
      input,
      model: 'ogx:upstream/scripted',
      serviceTier: 'batch',
      maxPasses: 1,
    });
    const { rows, usage } = await batch.result();
    expect([rows.succeeded, usage.calls, model.calls.length]).toEqual([3, 21, 21]);
    const listed = async (path) => (await (await fetch(baseUrl + path)).json()).data;
    expect((await listed('/batches')).reduce((sum, { request_counts }) => sum + request_counts.completed, 0)).toBe(21);
    expect(await listed('/files')).toEqual([]);
  },
  INSTALL_AND_RUN_MS,
);

slowTest(
  "LLMock's Batch APIs, of OpenAI and of Anthropic, answer every row",
  async () => {
    const python = await pythonWith('test-llmock-0.2.2', ['llmock==0.2.2']);
    const port = await getPort();
    const address = `http://127.0.0.1:${port}`;
    await serve(python, 'llmock', ['serve', '--host', '127.0.0.1', '--port', String(port)], address);
    const providers = {
      chat: { baseUrl: `${address}/v1`, ...QUICK },
      messages: { baseUrl: `${address}/anthropic/v1`, api: 'anthropic', ...QUICK },
    };
    const client = lab.client({}, { config: { providers } });
    for (const model of ['chat:gpt-4o', 'messages:claude-sonnet-4']) {
      const batch = await client.startBatch({ input, model, serviceTier: 'batch', strategy: 'single' });
      expect((await batch.result()).usage.calls).toBe(3);
      expect((await rowsOf(batch)).map(({ text }) => text)).toEqual(
        input.map(() => expect.stringContaining(model.split(':')[1])),
      );
    }
  },
  INSTALL_AND_RUN_MS,
);

function ogxConfig(upstream, port) {
  const inFolder = (name) => join(lab.folder, name);
  return {
    version: 2,
    distro_name: 'batches',
    apis: ['batches', 'files', 'inference'],
    providers: {
      inference: [{ provider_id: 'upstream', provider_type: 'remote::vllm', config: { base_url: upstream } }],
      files: [
        {
          provider_id: 'files',
          provider_type: 'inline::localfs',
          config: { storage_dir: inFolder('files'), metadata_store: { table_name: 'files', backend: 'sql_default' } },
        },
      ],
      batches: [
        {
          provider_id: 'batches',
          provider_type: 'inline::reference',
          config: { sqlstore: { table_name: 'batches', backend: 'sql_default' } },
        },
      ],
    },
    storage: {
      backends: {
        kv_default: { type: 'kv_sqlite', db_path: inFolder('kv.db') },
        sql_default: { type: 'sql_sqlite', db_path: inFolder('sql.db') },
      },
    },
    registered_resources: { models: [{ model_id: 'scripted', provider_id: 'upstream', model_type: 'llm' }] },
    server: { host: '127.0.0.1', port },
  };
}
