import { defineSignal } from '@temporalio/workflow';
import type { Steering } from '../core/job/contract.js';

/** Calls in flight end, and no other starts until `resume`. */
export const pauseSignal = defineSignal<Steering['pause']>('pause');
/** Ends a pause or a park, with other models and their prices if they are given. */
export const resumeSignal = defineSignal<Steering['resume']>('resume');
/** Ends the job now, with its best draft. */
export const stopSignal = defineSignal<Steering['stop']>('stop');
/** The text reaches every later call. */
export const guideSignal = defineSignal<Steering['guide']>('guide');
/** Adds passes, or sets new caps for the whole job. */
export const extendSignal = defineSignal<Steering['extend']>('extend');
