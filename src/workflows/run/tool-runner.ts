import { condition } from '@temporalio/workflow';
import { kilobytes, MAX_PAYLOAD_BYTES, MAX_TOOL_WAVE_BYTES, payloadBytes } from '../../core/limits.js';
import { toolActivity } from '../activities.js';
import { RunFailure } from './endings.js';
import type { Parking } from './parking.js';
import type { RunState } from './state.js';

/** Runs tools and checks as activities, no more at once than fit in one workflow task. */
export class ToolRunner {
  private bytesInFlight = 0;

  constructor(
    private readonly run: RunState,
    private readonly parking: Parking,
  ) {}

  use<Result>(name: string, summary: string, args: unknown[]): Promise<Result> {
    const start = (): Promise<Result> => toolActivity<(...args: unknown[]) => Promise<Result>>(name, summary)(...args);
    if (this.run.legacy) return this.parking.runFreeActivity(start);
    const bytes = payloadBytes(args);
    if (bytes > MAX_PAYLOAD_BYTES) {
      throw new RunFailure(
        `The input of ${summary} is ${kilobytes(bytes)}, past the limit of ${kilobytes(MAX_PAYLOAD_BYTES)}. Use a shorter document.`,
      );
    }
    const hasRoom = (): boolean => this.bytesInFlight === 0 || this.bytesInFlight + bytes <= MAX_TOOL_WAVE_BYTES;
    return this.parking.runFreeActivity(async () => {
      while (!hasRoom()) await condition(hasRoom);
      this.bytesInFlight += bytes;
      try {
        return await start();
      } finally {
        this.bytesInFlight -= bytes;
      }
    });
  }
}
