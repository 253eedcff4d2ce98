// Start-up against a bare Node, and reading with 1,000 stored runs: copies of one real run of 12 KB documents.
import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { here, inScratch, median, report, TASK, withModelProcess } from './rig.mjs';

await withModelProcess({ documentBytes: 12_000 }, (baseUrl) =>
  inScratch(baseUrl, async ({ folder, env, client, command }) => {
    await command('run', '--task', TASK, '--id', 'run-0').done;
    await client.server.stop();
    const job = (index) => join(env.AUTOREASON_HOME, 'jobs', `run-${index}`);
    const header = JSON.parse(readFileSync(join(job(0), 'job.json'), 'utf8'));
    for (let index = 1; index < 1000; index++) {
      cpSync(job(0), job(index), { recursive: true });
      writeFileSync(join(job(index), 'job.json'), JSON.stringify({ ...header, id: `run-${index}` }));
    }

    const ms = (...args) =>
      median(
        Array.from({ length: 11 }, () => {
          const startedAt = performance.now();
          if (spawnSync(process.execPath, args, { env, cwd: folder }).status !== 0) throw new Error(`${args} failed`);
          return performance.now() - startedAt;
        }),
      );
    const cli = here('../dist/cli/main.js');
    const bare = ms('-e', '0');
    for (const args of [['--help'], ['advise', '--tier', 'mid']]) {
      const ours = ms(cli, ...args);
      report(
        args[0],
        `${(ours / bare).toFixed(1)}× (${ours.toFixed(0)} ms against ${bare.toFixed(0)} ms)`,
        'at most 5× node -e 0',
        ours / bare <= 5,
      );
    }
    for (const args of [['list'], ['show', 'run-500']]) {
      const ours = ms(cli, ...args);
      report(`${args[0]} with 1,000 runs`, `${ours.toFixed(0)} ms`, 'at most 1 s', ours <= 1000);
    }
  }),
);
