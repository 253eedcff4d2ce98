// MCP tasks. A task is its run and has the same id, so it outlasts the connection and the server.
import type { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CancelTaskRequestSchema,
  ErrorCode,
  GetTaskPayloadRequestSchema,
  GetTaskRequestSchema,
  McpError,
  RELATED_TASK_META_KEY,
  type Task,
} from '@modelcontextprotocol/sdk/types.js';
import type { RunHandle } from '../client/handles/run-handle.js';
import { formatUsage } from '../core/display/labels.js';
import { InputError } from '../core/errors.js';
import { isFinished, type RunHeader } from '../core/job/record.js';
import { outcomeOf, type Runs, waitFor } from './runs.js';
import { resultOutput } from './schemas.js';
import { replyWith } from './tools.js';

/** There is no `list`: callers are not told apart, so each would see the others' runs. */
export const TASK_CAPABILITY = { cancel: {}, requests: { tools: { call: {} } } };

export function serveTasks(server: Server, runs: Runs): void {
  const runOf = (id: string): Promise<RunHandle> => runs.get(id).catch(asProtocolError);

  server.setRequestHandler(GetTaskRequestSchema, async ({ params }) => taskOf(await runOf(params.taskId)));

  server.setRequestHandler(GetTaskPayloadRequestSchema, async ({ params: { taskId } }, { signal }) => {
    const run = await runOf(taskId);
    await waitFor(run, ({ status }) => isFinished(status), signal);
    const outcome = await outcomeOf(run);
    return {
      ...replyWith(resultOutput, outcome),
      isError: outcome.status === 'failed',
      _meta: { [RELATED_TASK_META_KEY]: { taskId } },
    };
  });

  server.setRequestHandler(CancelTaskRequestSchema, async ({ params }) => {
    const run = await runOf(params.taskId);
    if (isFinished((await run.header()).status))
      throw new McpError(ErrorCode.InvalidParams, `${run.id} has ended, so there is nothing to cancel.`);
    await run.stop();
    return taskOf(run);
  });
}

export async function taskOf(run: RunHandle): Promise<Task> {
  const header = await run.header();
  const { status, stopReason, usage, parked, error } = header;
  return {
    taskId: run.id,
    status: taskStatusOf(header),
    statusMessage: error ?? parked?.message ?? `${stopReason ?? status} · ${formatUsage(usage)}`,
    createdAt: header.startedAt,
    lastUpdatedAt: header.updatedAt,
    ttl: null,
    pollInterval: 1000,
  };
}

/** The answer to a task request has no place for a tool error. */
export function asProtocolError(error: unknown): never {
  throw error instanceof InputError ? new McpError(ErrorCode.InvalidParams, error.message) : error;
}

/** A parked run is still working: it waits for the operator, and `input_required` would ask the caller. */
function taskStatusOf({ status, stopReason }: RunHeader): Task['status'] {
  if (!isFinished(status)) return 'working';
  if (stopReason === 'stopped') return 'cancelled';
  return status === 'failed' ? 'failed' : 'completed';
}
