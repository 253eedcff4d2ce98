export type { ScriptedCall } from './scripted-call.js';
export {
  type ScriptedModel,
  type ScriptedModelOptions,
  type ScriptedReply,
  startScriptedModel,
} from './scripted-model.js';
