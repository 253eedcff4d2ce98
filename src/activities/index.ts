export type { ConfigFile } from '../config/config.js';
export type { Verification } from '../core/checks/verification.js';
export type { CheckFunction } from '../tools/checks/check-draft.js';
export type { FunctionVerifierSettings, VerifyFunction } from '../tools/verifiers/function.js';
export { type ActivityOptions, createActivities } from './create-activities.js';
