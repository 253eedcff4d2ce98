// DocETL, the peer of peer.mjs: its install, and a pipeline that writes each row and then twice reviews and revises it.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { cacheFolder } from '../dist/files/folders.js';
import { withLock } from '../dist/files/lock.js';
import { here } from './rig.mjs';

export const VERSION = '0.3.0';

/** A Python that has DocETL. Its venv is made once, in the cache folder. */
export async function installDocetl() {
  const venv = join(cacheFolder(), `bench-docetl-${VERSION}`);
  const python = join(venv, process.platform === 'win32' ? 'Scripts/python.exe' : 'bin/python');
  const done = join(venv, 'installed');
  await withLock(`${venv}.lock`, async () => {
    if (existsSync(done) && existsSync(python)) return;
    rmSync(venv, { recursive: true, force: true });
    execFileSync('python3', ['-m', 'venv', venv]);
    execFileSync(python, ['-m', 'pip', 'install', '--quiet', `docetl==${VERSION}`]);
    writeFileSync(done, '');
  });
  return python;
}

/** Reads rows.json in `folder`, and writes out.json there. */
export function startDocetl(python, folder, baseUrl, concurrency) {
  const pipeline = {
    default_model: 'openai/gpt-4o-mini',
    default_lm_api_base: baseUrl,
    datasets: { rows: { type: 'file', path: join(folder, 'rows.json') } },
    operations: [
      {
        name: 'write',
        type: 'map',
        prompt: '{{ input.task }}',
        output: { schema: { document: 'string' } },
        gleaning: { num_rounds: 2, validation_prompt: 'Name the particular faults of the draft.' },
      },
    ],
    pipeline: {
      steps: [{ name: 'refine', input: 'rows', operations: ['write'] }],
      output: { type: 'file', path: join(folder, 'out.json') },
    },
  };
  writeFileSync(join(folder, 'pipeline.yaml'), JSON.stringify(pipeline));
  const packages = execFileSync(python, ['-c', 'import sysconfig; print(sysconfig.get_path("purelib"))']);
  const env = {
    PATH: process.env.PATH,
    // Its cache of replies starts empty.
    HOME: folder,
    OPENAI_API_KEY: 'none',
    // LiteLLM would download its prices and its tokenizer.
    LITELLM_LOCAL_MODEL_COST_MAP: 'True',
    TIKTOKEN_CACHE_DIR: join(String(packages).trim(), 'litellm/litellm_core_utils/tokenizers'),
  };
  const child = spawn(python, [here('peer.py'), 'pipeline.yaml', concurrency], { env, cwd: folder, stdio: 'ignore' });
  return { child, done: once(child, 'exit').then(([status]) => status) };
}
