import { DefaultLogger, type LogLevel, makeTelemetryFilterString, Runtime } from '@temporalio/worker';
import { isDiskLow } from '../files/disk.js';
import { type Environment, homeFolder } from '../files/folders.js';
import { limitHeapGrowth } from './heap.js';

const LEVELS: readonly string[] = ['TRACE', 'DEBUG', 'INFO', 'WARN', 'ERROR'];

/**
 * Quiets the SDK, and keeps it from taking over signals, which mean different things to a command and to a fleet's
 * worker. A program that has installed its own runtime keeps it.
 */
export function installRuntime(env: Environment, metricsAddress?: string): void {
  limitHeapGrowth();
  const wanted = env.AUTOREASON_LOG?.toUpperCase() ?? '';
  const level = (LEVELS.includes(wanted) ? wanted : 'ERROR') as LogLevel;
  try {
    Runtime.install({
      shutdownSignals: [],
      logger: LEVELS.includes(wanted) ? new DefaultLogger(level) : quietOnFullDisk(level, homeFolder(env)),
      telemetryOptions: {
        logging: { filter: makeTelemetryFilterString({ core: level, other: 'ERROR' }), forward: {} },
        ...(metricsAddress && { metrics: { prometheus: { bindAddress: metricsAddress } } }),
      },
    });
  } catch (error) {
    if ((error as Error).name !== 'IllegalStateError') throw error;
  }
}

/** On a full disk every poll and write fails. The worker names the cause once, and those errors would bury it. */
function quietOnFullDisk(level: LogLevel, home: string): DefaultLogger {
  const usual = new DefaultLogger(level);
  return new DefaultLogger(level, (entry) => {
    if (!isDiskLow(home)) usual.log(entry.level, entry.message, entry.meta);
  });
}
