import { readDocument } from './document.js';
import { blocksIn, splitFences } from './fences.js';
import type { Reading } from './reading.js';

/** The bare program: the longest block in its language, since shorter ones are examples, or else the whole reply. */
export function readProgram(reply: string, { language }: { language: string }): Reading<string> {
  const document = /^\s*<document>/m.test(reply) ? readDocument(reply) : { value: { text: reply } };
  if ('fault' in document) return document;
  const parts = splitFences(document.value.text);
  if (!parts) return { fault: 'its fenced block is never closed' };
  const [longest = document.value] = blocksIn([language], parts.blocks).toSorted(
    (a, b) => b.text.length - a.text.length,
  );
  return longest.text.trim() ? { value: longest.text.trimEnd() } : { fault: 'its program is empty' };
}
