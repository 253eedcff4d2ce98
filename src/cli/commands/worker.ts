import type { Command } from 'commander';
import { InputError } from '../../core/errors.js';
import { SHARED_QUEUE } from '../../core/job/contract.js';
import { parseDuration } from '../../core/text/duration.js';
import { type Flags, limitFlags, port } from '../flags.js';
import { EXIT, say } from '../terminal.js';
import { clientOptions } from '../with-client.js';

type WorkerFlags = Flags<{
  drain: string;
  healthPort?: number;
  metricsPort?: number;
  host?: string;
  workflows?: string;
}>;

export function worker(program: Command): void {
  limitFlags(program.command('worker').description('serve the shared queue until SIGTERM, and then drain'))
    .option('--config <file>', 'the config file (default: ./autoreason.yaml)')
    .option('--task-queue <name>', `the queue to serve (default: ${SHARED_QUEUE})`)
    .option('--drain <duration>', 'how long calls in flight get to end', '5m')
    .option('--health-port <port>', 'serve a health check', port)
    .option('--metrics-port <port>', 'serve Prometheus metrics at /metrics', port)
    .option('--host <address>', 'where those two listen (default: 127.0.0.1)')
    .action(async (flags: WorkerFlags) => {
      const drainMs = parseDuration(flags.drain);
      if (drainMs === null) throw new InputError(`--drain ${flags.drain} is no duration. Write it as 30s or 5m.`);
      const { taskQueue = process.env.AUTOREASON_TASK_QUEUE || SHARED_QUEUE, healthPort, metricsPort, host } = flags;
      const { startWorker } = await import('../../worker/index.js');
      const running = await startWorker({ ...clientOptions(flags), taskQueue, drainMs, healthPort, metricsPort, host });
      for (const signal of ['SIGINT', 'SIGTERM']) {
        process.on(signal, () => {
          if (!running.isServing()) process.exit(EXIT.interrupted);
          say('Draining: calls in flight may end, and no other starts. A second signal ends them now.');
          running.stop().catch(() => {});
        });
      }
      say(`Serving the queue "${taskQueue}".`);
      await running.done;
    });
}
