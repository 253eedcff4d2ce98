export type { ConfigFile } from '../config/config.js';
export type { Verification } from '../core/verification.js';
export type { CheckFunction } from './checks/check-draft.js';
export { type ActivityOptions, createActivities } from './create-activities.js';
export type { FunctionVerifierSettings, VerifyFunction } from './verifiers/function.js';
