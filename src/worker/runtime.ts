import { DefaultLogger, type LogLevel, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import type { Environment } from '../files/folders.js';

const LEVELS: readonly string[] = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR'];

/**
 * Quiets the SDK, and keeps it from taking over signals, which mean different things to a command and to a fleet's
 * worker. A program that has installed its own runtime keeps it.
 */
export function installRuntime(env: Environment, metricsAddress?: string): void {
  const wanted = env.AUTOREASON_LOG?.toUpperCase() ?? '';
  const level = (LEVELS.includes(wanted) ? wanted : 'ERROR') as LogLevel;
  try {
    Runtime.install({
      shutdownSignals: [],
      logger: new DefaultLogger(level),
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: level, other: 'ERROR' }), forward: {} },
        ...(metricsAddress && { metrics: { prometheus: { bindAddress: metricsAddress } } }),
      },
    });
  } catch (error) {
    if ((error as Error).name !== 'IllegalStateError') throw error;
  }
}
