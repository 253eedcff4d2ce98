import type { Client } from '@temporalio/client';

/** One execution of a run's workflow. */
export interface RunAddress {
  workflowId: string;
  runId: string;
}

interface TraceStart {
  traceId: string;
  /** Absent if the trace began in an earlier execution. */
  startTime?: Date;
}

const ASK_WITHIN_MS = 3000;
/** Twice the rows that a batch can have under way. */
const MOST_REMEMBERED = 20_000;

/** Finds the trace of an execution. Its id is the run id of the first execution, which continue-as-new keeps. */
export class TraceStarts {
  private readonly known = new Map<string, Promise<TraceStart>>();

  of(client: Client, run: RunAddress): Promise<TraceStart> {
    const start = this.known.get(run.runId) ?? this.ask(client, run);
    this.known.set(run.runId, start);
    for (const oldest of this.known.keys()) {
      if (this.known.size <= MOST_REMEMBERED) break;
      this.known.delete(oldest);
    }
    return start;
  }

  private async ask(client: Client, { workflowId, runId }: RunAddress): Promise<TraceStart> {
    try {
      const { raw, startTime } = await client.withDeadline(Date.now() + ASK_WITHIN_MS, () =>
        client.workflow.getHandle(workflowId, runId).describe(),
      );
      const first = raw.workflowExecutionInfo?.firstRunId || runId;
      return { traceId: traceIdOf(first), ...(first === runId && { startTime }) };
    } catch {
      // Most runs have only one execution, so this is nearly always right. The next span asks again.
      this.known.delete(runId);
      return { traceId: traceIdOf(runId) };
    }
  }
}

function traceIdOf(runId: string): string {
  return runId.replaceAll('-', '');
}
