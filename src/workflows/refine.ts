import {
  ActivityFailure,
  ApplicationFailure,
  ChildWorkflowFailure,
  type ChildWorkflowHandle,
  defineSignal,
  proxyActivities,
  setHandler,
  startChild,
  uuid4,
  workflowInfo,
} from '@temporalio/workflow';
import { uiSummary } from '../core/display/temporal-ui.js';
import type { RunActivities } from '../core/job/activities.js';
import type { Park } from '../core/job/calls.js';
import { HEADER_MEMO, RUN_FAILED, RUN_WORKFLOW } from '../core/job/contract.js';
import { slug } from '../core/job/ids.js';
import type { RunResult } from '../core/job/record.js';
import { type TypedRequest, type TypedResult, typedResult, withJsonSchema } from '../core/job/typed-result.js';
import type { RunRequest } from '../core/settings/settings.js';
import { failingOnBadInput } from './resolve-spec.js';
import type { RunWorkflow } from './run/run.js';

export interface RefineOptions {
  /** The run's id. Default: the start of this workflow's id, and a random part. */
  id?: string;
  /** Where the run goes, such as a queue that `autoreason worker` serves. Default: this workflow's. */
  taskQueue?: string;
  /** Called each time that the run parks. The run waits, with all its work, for `resumeSignal` or `stopSignal`. */
  onPark?: (park: Park, run: ChildWorkflowHandle<RunWorkflow>) => void | Promise<void>;
}

/**
 * Runs a refinement as a child workflow, with the prices and defaults of the worker's config. Bad input throws an
 * `ApplicationFailure` of type `InputError`, which is not retried. A run that fails says so in its result.
 */
export function refine<Value>(request: TypedRequest<Value>, options?: RefineOptions): Promise<TypedResult<Value>>;
export function refine(request: RunRequest, options?: RefineOptions): Promise<RunResult>;
export async function refine(
  request: RunRequest | TypedRequest<unknown>,
  options: RefineOptions = {},
): Promise<RunResult> {
  if (!request || !('schema' in request)) return runChild(request, options);
  const plain = failingOnBadInput(() => withJsonSchema(request));
  return typedResult(await runChild(plain, options), request.schema);
}

async function runChild(request: RunRequest, options: RefineOptions): Promise<RunResult> {
  const own = workflowInfo();
  const { id = `${slug(own.workflowId)}-${uuid4().slice(0, 13)}`, taskQueue = own.taskQueue, onPark } = options;
  const { prepareRun } = proxyActivities<RunActivities>({ taskQueue, startToCloseTimeout: '1m' });
  const { spec, header, searchAttributes } = await prepareRun(request, id).catch((error) => {
    throw error instanceof ActivityFailure && error.cause instanceof ApplicationFailure ? error.cause : error;
  });
  // A name for each run, so that refinements side by side each have their own handler.
  const parked = defineSignal<[Park]>(`autoreasonParked:${id}`);
  const child = startChild<RunWorkflow>(RUN_WORKFLOW, {
    workflowId: id,
    taskQueue,
    args: [{ spec, header, parkSignal: onPark && parked.name }],
    memo: { [HEADER_MEMO]: header },
    typedSearchAttributes: searchAttributes,
    staticSummary: uiSummary(header.strategy, header.title),
  });
  if (onPark) setHandler(parked, async (park) => onPark(park, await child));
  try {
    return await (await child).result();
  } catch (error) {
    const cause = error instanceof ChildWorkflowFailure ? error.cause : undefined;
    if (cause instanceof ApplicationFailure && cause.type === RUN_FAILED) return cause.details?.[0] as RunResult;
    throw error;
  } finally {
    setHandler(parked, undefined);
  }
}
