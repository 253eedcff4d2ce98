import { fileURLToPath } from 'node:url';
import { execa } from 'execa';
import { testPython } from '../support/python.js';

export const fenced = (info, text) => `\`\`\`${info}\n${text}\n\`\`\``;

/** A script that gives these replies in order, and then repeats the last. */
export const inTurn =
  (replies) =>
  ({ index }) =>
    replies[Math.min(index, replies.length - 1)];

/** Traces as Pydantic reads them. It rejects if one is invalid. */
export async function validated(traces) {
  const model = fileURLToPath(new URL('trace_model.py', import.meta.url));
  return JSON.parse((await execa(await testPython(), [model], { input: JSON.stringify(traces) })).stdout);
}
