import type { Sizing } from '../budget/sizing.js';
import type { CallUsage } from '../budget/usage.js';
import type { Answer, Form } from '../replies/forms.js';
import type { Price } from '../settings/budget.js';
import type { Role } from '../settings/models.js';
import type { ServiceTier } from '../settings/table.js';
import type { Warning } from './warnings.js';

/** The input of one `callModel` activity. It names a model, and never an address or a key. */
export interface CallRequest {
  /** From 1, through the whole run. */
  number: number;
  /** Of the run's header when the call was composed. A higher one means that the run has been steered since. */
  sequence: number;
  pass: number;
  role: Role;
  /** What the call is for, such as "judge 2" or "repair 1 of B". Programs read it in exports, so it does not change. */
  step: string;
  /** From 1. Each re-ask after an unusable reply is a further attempt. */
  attempt: number;
  model: string;
  prompt: string;
  form: Form;
  temperature: number;
  maxTokens: number;
  /** Ask the provider to hold the reply to the form's JSON Schema. */
  constrained: boolean;
  /** A budget relies on `maxTokens`, so the call must not be made without it. */
  capped: boolean;
  price?: Price;
  /** Sent to the provider as given. */
  reasoningEffort?: string;
  /** Absent for `standard`, so that a worker which knows no tiers can take the call. */
  serviceTier?: Exclude<ServiceTier, 'standard'>;
  /** Another model can take the call, so an outage is reported at once and not waited out. */
  hasFallback?: boolean;
  /** How long this call has already been failing, in milliseconds. */
  outageMs?: number;
  /** In the batch tier: how the model has refused the run's earlier requests, oldest first. */
  refusals?: FieldRefusal[];
}

/** A provider's objection to one field of a request. */
export interface FieldRefusal {
  field?: string;
  message: string;
}

/**
 * What a run knows of a prompt's opening, for a provider that caches only at breakpoints. It is the activity's second
 * argument, and no part of the request, so that a worker which does not know it makes the call without it.
 */
export interface CacheHint {
  /** The characters at the start of the prompt that the run's other prompts share. */
  length: number;
  /** When the call was composed, in milliseconds since 1970. */
  composedAt: number;
  /** When a call of the run last read or wrote the opening in this model's cache. */
  usedAt?: number;
  /** About how long after this call a later one would read it. Absent unless that call is nearly certain. */
  readInMs?: number;
}

/** What a provider answered. An unusable reply is a result too, so history keeps its text and its cost. */
export interface CallResult {
  reply: string;
  thinking?: string;
  finishReason: string;
  usage: CallUsage | null;
  /** US dollars; null if unknown. */
  cost: number | null;
  /** The tier at whose price it is charged. Absent if `standard` was both asked for and served. */
  serviceTier?: ServiceTier;
  answer?: Answer;
  /** Why there is no answer. */
  fault?: string;
  /** The model or its provider's filter refused the content, which another model may accept. */
  declined?: boolean;
  /** Set where asking again cannot help. */
  obstacle?: Obstacle;
  warnings?: Warning[];
  ms: number;
  /** When the worker got the answer, in ISO 8601. Absent in a call that release 1.0 made. */
  at?: string;
}

/** Causes that a person can fix. */
export type ParkCause = 'key' | 'credit' | 'model' | 'outage' | 'context' | 'replies' | 'setup';

export interface Park {
  cause: ParkCause;
  message: string;
  /** The calls that led to it were lost in flight, so another try may cost money too. */
  mayBeBilled?: boolean;
}

/** Why a call cannot go on as it is. An activity failure of type `OBSTACLE` has one as its detail. */
export type Obstacle =
  | ({ action: 'park' } & Park)
  | { action: 'fail'; message: string; cause?: 'content' }
  /**
   * Not billed, and handed back because the run has been steered, or must wait long and stay steerable. A provider's
   * batch also hands back a call that it refused for a field, or left unanswered, which `isOutage`.
   */
  | { action: 'again'; message: string; retryInMs: number; refusal?: FieldRefusal; isOutage?: boolean }
  /** Sent, but never answered. The provider may bill it, so only the workflow may send it again. */
  | { action: 'lost'; message: string; retryInMs: number; outageMs: number; park?: Park };

/** A longer wait for a rate limit is made in the workflow, where steering can end it. */
export const LONGEST_ACTIVITY_WAIT_MS = 300_000;

/**
 * A call is sent only within this long of being scheduled, or of a look at whether its run has been steered. So once
 * this time has passed after a pause or guidance, no call from before it is still to be sent.
 */
export const SEND_WITHIN_MS = 1000;

/** What a `callModel` activity's heartbeats say. A number is `outageMs`, of a call that may have been sent. `at` tells one beat from the next. */
export type CallHeartbeat = number | { waiting: true; outageMs: number; at?: number };

/** Whether a call's last heartbeat proves that it was not sent. */
export function wasWaiting(heartbeat: unknown): boolean {
  return (heartbeat as { waiting?: unknown } | null | undefined)?.waiting === true;
}

export function callActivityId(callNumber: number): string {
  return `call-${callNumber}`;
}

export const OBSTACLE = 'Obstacle';

/** How a worker reaches a model. */
export interface Route {
  /** The provider's rate-limited activity queue, where it has one. */
  taskQueue?: string;
  /** The model needs constrained output from the first attempt. */
  constrained: boolean;
  /** Absent if the provider has no Batch API. */
  batch?: BatchRoute;
  /** The provider's limits on live calls, where they are set. */
  requestsPerMinute?: number;
  maxConcurrent?: number;
}

/** How a model's calls are batched, in milliseconds. */
export interface BatchRoute {
  waitMs: number;
  pollMs: number;
  parkAfterMs: number;
}

export interface WorkerFacts {
  routes: Record<string, Route>;
  /** Absent in histories of format 1. */
  sizing?: Sizing;
  /** The worker keeps no run store, so clients can follow a row only by its memo. */
  lacksStore?: boolean;
  /** Milliseconds until a parked run first tries again by itself. Absent where it waits for `resume` alone. */
  probeAfterMs?: number;
}
