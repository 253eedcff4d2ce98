export type { ScriptedCall } from './scripted-call.js';
export {
  type ScriptedModel,
  type ScriptedModelOptions,
  startScriptedModel,
} from './scripted-model.js';
export type { ScriptedReply } from './scripted-reply.js';
export { startTestWorker, type TestWorker, type TestWorkerOptions } from './test-worker.js';
