import type { PayloadCodec } from '@temporalio/common';
import type { ActivityOptions } from '../activities/create-activities.js';
import { loadConfig } from '../config/config.js';
import { SHARED_QUEUE } from '../core/job/contract.js';
import { deploymentOf } from '../temporal/deployment.js';
import { serveHealth } from './health.js';
import { installRuntime } from './runtime.js';
import { type RunningWorker, type ServeOptions, serve } from './serve.js';

export type { RunningWorker };

export interface WorkerOptions extends Omit<ActivityOptions, 'home'>, Pick<ServeOptions, 'workflowsPath'> {
  /** Default: AUTOREASON_TASK_QUEUE, or "autoreason". */
  taskQueue?: string;
  /** Milliseconds that calls in flight get to end after `stop`. Default: 5 minutes. One cut short is paid twice. */
  drainMs?: number;
  /** Encodes every payload. Clients need the same one. Default: the config's. */
  codec?: PayloadCodec;
  /** Serves a health check. Off by default. */
  healthPort?: number;
  /** Serves Prometheus metrics at /metrics, unless the program has installed Temporal's runtime itself. Off by default. */
  metricsPort?: number;
  /** Where those two listen. Default: 127.0.0.1. */
  host?: string;
}

/** A worker on the shared queue. It handles no signals: call `stop` from `process.on('SIGTERM')`, not `once`. */
export async function startWorker(options: WorkerOptions = {}): Promise<RunningWorker> {
  const { env = process.env, host = '127.0.0.1', log = (): void => {}, healthPort, metricsPort } = options;
  const config = loadConfig(options.config, env, log);
  installRuntime(env, metricsPort === undefined ? undefined : `${host}:${metricsPort}`);
  const deployment = deploymentOf(env);
  const cluster = await deployment.connect({ config, codec: options.codec, log });
  let worker: RunningWorker | undefined;
  try {
    worker = await serve(cluster, {
      ...options,
      config,
      taskQueue: options.taskQueue ?? (env.AUTOREASON_TASK_QUEUE || SHARED_QUEUE),
      shared: true,
      drainMs: options.drainMs ?? 300_000,
      home: deployment.workerHome,
    });
    const health = healthPort === undefined ? undefined : await serveHealth(host, healthPort, worker, cluster);
    const { stop, isServing } = worker;
    const done = worker.done.finally(() => {
      health?.close();
      return cluster.close();
    });
    return { done, isServing, stop: () => stop().then(() => done) };
  } catch (error) {
    await worker?.stop();
    await cluster.close();
    throw error;
  }
}
