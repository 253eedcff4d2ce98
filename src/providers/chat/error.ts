import { z } from 'zod';
import { parseJson } from '../../core/replies/json.js';
import { excerpt } from '../../core/text/quoting.js';
import type { HttpResponse } from '../http.js';
import type { Refusal } from '../model.js';
import { waitHint } from '../wait-hint.js';
import { fieldNamedIn } from './request.js';

const label = z.union([z.string(), z.number()]).optional().catch(undefined);
const errorSchema = z.object({
  message: z.string().optional().catch(undefined),
  detail: z.unknown().optional(),
  param: z.string().optional().catch(undefined),
  type: label,
  code: label,
  status: label,
  details: z.array(z.object({ reason: label })).catch([]),
  // LiteLLM puts the status in `code`, and the provider's own code here.
  provider_specific_fields: z.object({ code: label }).optional().catch(undefined),
});

/** Reads a response that holds no completion, in any of the shapes that compatible servers use. */
export function readError({ status, headers, body }: HttpResponse, redact: (text: string) => string): Refusal {
  const error = errorSchema.safeParse(unwrapped(parseJson(body))).data;
  const reasons = error?.details.map(({ reason }) => reason) ?? [];
  const labels = [error?.code, error?.status, error?.type, error?.provider_specific_fields?.code, ...reasons];
  const stated = labels.map(Number).find((code) => Number.isInteger(code) && code >= 400 && code < 600);
  const isPage =
    /^\s*<(!doctype|html|head|body|\?xml|h1)/i.test(body) || (!error && /html/.test(headers['content-type'] ?? ''));
  const detail = typeof error?.detail === 'string' ? error.detail : undefined;
  const pageTitle = isPage ? `an HTML page: ${/<title>([^<]*)/i.exec(body)?.[1] ?? 'no title'}` : undefined;
  // The message is redacted first, because shortening it could leave half a key.
  const message = excerpt(redact(pageTitle ?? error?.message ?? detail ?? body), 600) || 'an empty body';
  return {
    status: status < 300 ? (stated ?? status) : status,
    codes: labels.flatMap((code) => (code === undefined ? [] : String(code).toLowerCase())),
    field: fieldNamedIn(error?.param ?? '') ?? fieldNamedIn(message),
    message,
    waitMs: waitHint(headers, body, Date.now()),
    isPage,
  };
}

/** Gemini wraps its error in an array, vLLM's is flat, Ollama's may be a string, and a router's may be in the choice. */
function unwrapped(json: unknown): unknown {
  const outer = (Array.isArray(json) ? json[0] : json) as
    | { error?: unknown; choices?: { error?: unknown }[] }
    | undefined;
  const error = outer?.error ?? outer?.choices?.[0]?.error ?? outer;
  return typeof error === 'string' ? { ...(typeof outer === 'object' && outer), message: error } : error;
}
