import { ApplicationFailure, Context } from '@temporalio/activity';
import { InputError, messageOf, SetupError } from '../core/errors.js';
import { OBSTACLE, type Obstacle } from '../core/job/calls.js';

/** A quarter of the workflow's heartbeat time-out, so that a busy worker can miss a beat or two. */
const BEAT_MS = 2500;

/** Runs an activity's work with heartbeats from a timer, which is how a dead worker is noticed and cancellation arrives. */
export async function withHeartbeats<T>(work: (context: Context) => Promise<T>, details?: () => unknown): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(details?.()), BEAT_MS);
  try {
    return await work(context);
  } finally {
    clearInterval(timer);
  }
}

/** As `withHeartbeats`, for a run's own activity. An error that the operator must fix parks the run. */
export function parkingOnSetupError<T>(work: (context: Context) => Promise<T>, details?: () => unknown): Promise<T> {
  return withHeartbeats(work, details).catch((error) => {
    if (!(error instanceof SetupError || error instanceof InputError)) throw error;
    throw obstacleFailure({ action: 'park', cause: 'setup', message: error.message });
  });
}

/** A failure that Temporal does not retry, so that the workflow handles the obstacle. */
export function obstacleFailure(obstacle: Obstacle): ApplicationFailure {
  return ApplicationFailure.create({
    type: OBSTACLE,
    message: obstacle.message,
    nonRetryable: true,
    details: [obstacle],
    category: 'BENIGN',
  });
}

/** With Temporal's usual backoff, these attempts take about 7 s. */
const TOOL_ATTEMPTS = 4;

/** As `parkingOnSetupError`, for a tool. An error that retries do not cure fails the run, which keeps its work. */
export function runTool<T>(work: (context: Context) => Promise<T>): Promise<T> {
  return parkingOnSetupError(async (context) => {
    try {
      return await work(context);
    } catch (error) {
      const { attempt, activityType } = context.info;
      const isHandled =
        error instanceof SetupError || error instanceof InputError || context.cancellationSignal.aborted;
      if (isHandled || attempt < TOOL_ATTEMPTS) throw error;
      throw obstacleFailure({ action: 'fail', message: `The tool ${activityType} keeps failing: ${messageOf(error)}` });
    }
  });
}
