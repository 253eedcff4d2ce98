export type { CheckFunction } from './checks/check-draft.js';
export { type ActivityOptions, createActivities } from './create-activities.js';
export type { FunctionVerifierSettings, VerifyFunction } from './verifiers/function.js';
