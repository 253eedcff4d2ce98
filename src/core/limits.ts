// Temporal refuses a payload over 2 MB and a message over 4 MB. These limits keep every run inside both.

/** A task, draft or reference. */
export const MAX_TEXT_BYTES = 200_000;
/** A draft that is refined by section. */
export const MAX_DOCUMENT_BYTES = 2 * 2 ** 20;
/** All the texts and settings of one run. */
export const MAX_SPEC_BYTES = 700_000;
/** A model's reply. Its thinking text is cut to the same size. */
export const MAX_REPLY_BYTES = 300_000;
export const MAX_GUIDANCE_BYTES = 10_000;
export const MAX_PAYLOAD_BYTES = 1_800_000;
/** The calls or child workflows that one workflow task starts. */
export const MAX_WAVE_BYTES = 3_000_000;
/** The tools and checks that it starts beside them. */
export const MAX_TOOL_WAVE_BYTES = 1_000_000;
/** The signals that a workflow has under way. Temporal allows 2,000, but each may hold 10 KB of guidance. */
export const MAX_PENDING_SIGNALS = 200;

export function byteLength(text: string): number {
  if (!/[\u0080-\uffff]/.test(text)) return text.length;
  let bytes = text.length;
  for (let index = 0; index < text.length; index++) {
    const unit = text.charCodeAt(index);
    const isSurrogate = unit >= 0xd800 && unit <= 0xdfff;
    if (unit >= 0x80) bytes += unit < 0x800 || isSurrogate ? 1 : 2;
  }
  return bytes;
}

export function payloadBytes(value: unknown): number {
  return byteLength(JSON.stringify(value));
}

/** What counts against `MAX_SPEC_BYTES`. Phrases, whose names have a dot, are a few KB that the user did not write. */
export function specBytes(spec: { prompts: Record<string, string> }): number {
  return payloadBytes({
    ...spec,
    prompts: Object.fromEntries(Object.entries(spec.prompts).filter(([name]) => !name.includes('.'))),
  });
}

/** A typical count, for forecasts and pacing. Budgets use the byte length, which no count exceeds. */
export function estimateTokens(text: string): number {
  return Math.ceil(byteLength(text) / 4);
}

export function kilobytes(bytes: number): string {
  return `${Math.ceil(bytes / 1000)} KB`;
}
