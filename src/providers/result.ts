import type { Provider } from '../config/providers.js';
import { costOf } from '../core/budget/usage.js';
import type { CallRequest, CallResult } from '../core/job/calls.js';
import type { Warning } from '../core/job/warnings.js';
import { byteLength, kilobytes, MAX_REPLY_BYTES } from '../core/limits.js';
import { readReply } from '../core/replies/forms.js';
import { splitThinking } from '../core/replies/thinking.js';
import { explainTruncation } from './explain.js';
import type { Reply } from './model.js';
import { wasTruncated } from './truncation.js';

type Content = Pick<CallResult, 'reply' | 'thinking' | 'answer' | 'fault' | 'obstacle'>;

const UNFINISHED: Record<string, string> = {
  length: 'it was cut off at the token cap',
  content_filter: "the provider's content filter stopped it",
  error: 'the provider broke it off with an error',
  abort: 'the provider aborted it',
  none: 'it has no finish reason, so it may be cut off',
};

const SIMULATED: Warning = {
  code: 'simulated',
  message: 'The model is simulated: a script wrote these replies, so they say nothing about quality.',
};
const USAGE_UNKNOWN: Warning = {
  code: 'usage-unknown',
  message:
    'The provider reported no usage, so tokens are estimated and cost is unknown. A budget charges such a call its reserve.',
};

/** Redacts, prices and parses a reply. An unusable one gets a fault instead of an answer. */
export function resultOfReply(
  reply: Reply,
  request: CallRequest,
  provider: Provider,
  redact: (text: string) => string,
): Omit<CallResult, 'ms'> {
  const { finishReason, usage, simulated, warnings = [] } = reply;
  const result = {
    finishReason,
    usage,
    cost: usage && costOf(usage, request.price),
    warnings: [...(simulated ? [SIMULATED] : []), ...(usage ? [] : [USAGE_UNKNOWN]), ...warnings],
    ...contentOf(reply, request, redact),
  };
  if (provider.detectTruncation && usage && wasTruncated(request.prompt, usage, provider.constrained))
    return { ...result, answer: undefined, fault: 'the prompt was cut', obstacle: explainTruncation(request, usage) };
  return result;
}

/** The result of a response that was too large to read, so that its usage is unknown. */
export function resultOfOversized(limitBytes: number): Omit<CallResult, 'ms'> {
  return { finishReason: 'none', usage: null, cost: null, ...tooLarge('', `over ${limitBytes / 1e6} MB`) };
}

function contentOf(reply: Reply, { form }: CallRequest, redact: (text: string) => string): Content {
  const { answer: text, thinking: inline } = splitThinking(redact(reply.text));
  if (byteLength(text) > MAX_REPLY_BYTES) return tooLarge(text.slice(0, 2000), kilobytes(byteLength(text)));
  const thinking = redact(reply.thinking ?? '') || inline;
  const kept = { reply: text, ...(thinking && { thinking: thinking.slice(0, MAX_REPLY_BYTES / 3) }) };
  if (reply.declined) return { ...kept, reply: redact(reply.declined).slice(0, 2000), fault: 'it was a refusal' };
  const fault = UNFINISHED[reply.finishReason] ?? (text === '' ? 'it was empty' : undefined);
  if (fault) return { ...kept, fault };
  const reading = readReply(text, form);
  return 'value' in reading ? { ...kept, answer: reading.value } : { ...kept, fault: reading.fault };
}

function tooLarge(start: string, size: string): Content {
  const message = `A reply of ${size} is past the limit of ${kilobytes(MAX_REPLY_BYTES)}. Lower --max-tokens, or ask for a shorter document.`;
  return { reply: start, fault: 'it was too large to keep', obstacle: { action: 'fail', message } };
}
