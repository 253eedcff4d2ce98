// What a span says, in the names of OpenTelemetry's semantic conventions for generative AI, version 0.1.0.
import type { Attributes } from '@opentelemetry/api';
import { jobIdOf } from '../../core/job/ids.js';
import type { RunHeader } from '../../core/job/record.js';
import type { EndedCall } from '../ended-call.js';

/** The providers whose name in the conventions is not ours. */
const PROVIDER_NAMES: Record<string, string> = { gemini: 'gcp.gemini' };

/** `model` is the name that the provider knows. An error's message is left out, because it may quote the prompt. */
export function callAttributes(runId: string, model: string, call: EndedCall): Attributes {
  const { provider, request, outcome, result } = call;
  const usage = result?.usage;
  return {
    'gen_ai.operation.name': 'chat',
    'gen_ai.provider.name': PROVIDER_NAMES[provider.name] ?? provider.name,
    'gen_ai.request.model': model,
    'gen_ai.request.max_tokens': request.maxTokens,
    'gen_ai.request.temperature': request.temperature,
    'gen_ai.request.reasoning.level': request.reasoningEffort,
    'gen_ai.response.finish_reasons': result && [result.finishReason],
    'gen_ai.usage.input_tokens': usage?.inputTokens,
    'gen_ai.usage.output_tokens': usage?.outputTokens,
    'gen_ai.usage.cache_read.input_tokens': usage?.cachedTokens || undefined,
    'gen_ai.usage.cache_write.input_tokens': usage?.cacheWriteTokens || undefined,
    'gen_ai.usage.reasoning.output_tokens': usage?.reasoningTokens || undefined,
    'error.type': result ? result.obstacle && 'obstacle' : outcome,
    ...serverAttributes(provider.baseUrl),
    ...idAttributes(runId),
    'autoreason.call.number': request.number,
    'autoreason.call.pass': request.pass,
    'autoreason.call.role': request.role,
    'autoreason.call.step': request.step,
    'autoreason.call.service_tier': result?.serviceTier,
    'autoreason.call.cost': result?.cost ?? undefined,
  };
}

export function textAttributes({ request, result }: EndedCall): Attributes {
  const partsOf = (content: string): object[] => [{ type: 'text', content }];
  return {
    'gen_ai.input.messages': JSON.stringify([{ role: 'user', parts: partsOf(request.prompt) }]),
    'gen_ai.output.messages':
      result &&
      JSON.stringify([{ role: 'assistant', parts: partsOf(result.reply), finish_reason: result.finishReason }]),
  };
}

/** The title is left out, because it is the start of the task. */
export function runAttributes({ id, strategy, status, stopReason, usage }: RunHeader): Attributes {
  return {
    'gen_ai.operation.name': 'invoke_workflow',
    'gen_ai.agent.name': strategy,
    'error.type': status === 'failed' ? 'failed' : undefined,
    ...idAttributes(id),
    'autoreason.run.status': status,
    'autoreason.run.stop_reason': stopReason ?? undefined,
    'autoreason.run.calls': usage.calls,
    'autoreason.run.cost': usage.cost ?? undefined,
  };
}

function idAttributes(runId: string): Attributes {
  return { 'autoreason.job.id': jobIdOf(runId), 'autoreason.run.id': runId };
}

/** The local model has no fixed address. */
function serverAttributes(baseUrl: string): Attributes {
  if (!URL.canParse(baseUrl)) return {};
  const { hostname, port, protocol } = new URL(baseUrl);
  return { 'server.address': hostname, 'server.port': Number(port) || (protocol === 'https:' ? 443 : 80) };
}
