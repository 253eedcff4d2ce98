import { z } from 'zod';
import { visible } from '../text/quoting.js';
import { type Block, blocksIn, fencedSpans, isIn, languageOf, splitFences } from './fences.js';
import { readJson } from './json.js';
import type { Reading } from './reading.js';

/** One step of reasoning. It has a block, an answer or both. */
export interface ReasoningStep {
  hypothesis: string;
  block?: Block;
  /** The answer that it proposes. */
  final?: string;
}

export interface StepForm {
  /** The languages that the block may be in. */
  languages: string[];
  /** The answer must quote its sources. */
  cites?: boolean;
}

const FINAL = /^[ *#]{0,6}FINAL(?:\*\*)?:(?:\*\*)?/;

const FILE_ACTIONS = ['diff', 'file', 'read'];

const jsonStep = z.object({
  hypothesis: z.string(),
  language: z.string().nullish(),
  block: z.string().nullish(),
  final: z.string().nullish(),
});

export function readStep(reply: string, form: StepForm): Reading<ReasoningStep> {
  const isJson = /^\s*(?:```(?:json)?\s*)?\{/.test(visible(reply)) && visible(reply).includes('"hypothesis"');
  const reading = isJson ? fromJson(reply, form) : fromProse(reply, form);
  if ('fault' in reading || reading.value.block || reading.value.final) return reading;
  return { fault: 'it holds neither a fenced block nor a final answer' };
}

function fromJson(reply: string, { languages }: StepForm): Reading<ReasoningStep> {
  const reading = readJson(reply, 'hypothesis', jsonStep);
  if ('fault' in reading) return reading;
  const { hypothesis, language, block, final } = reading.value;
  const text = (block?.startsWith('```') && splitFences(block)?.blocks[0]?.text) || block;
  return stepOf(hypothesis, text?.trim() ? { info: language ?? languages[0] ?? '', text } : undefined, final ?? '');
}

/** The answer runs from its label to the end of the reply, or to the check if that comes after it. */
function fromProse(reply: string, { languages }: StepForm): Reading<ReasoningStep> {
  const parts = splitFences(reply);
  if (!parts) return { fault: 'its fenced block is never closed' };
  const spans = fencedSpans(reply);
  const label = [...reply.matchAll(/^.*/gm)].findLast(
    ({ index, 0: line }) => FINAL.test(visible(line)) && !spans.some(({ start, end }) => start <= index && index < end),
  );
  const at = label?.index ?? reply.length;
  const startOf = (block: Block): number => spans[parts.blocks.indexOf(block)]?.start ?? 0;
  // A block in another language that follows the label is a part of the answer.
  const isOfAnswer = (block: Block): boolean => startOf(block) > at && block.info !== '' && !isIn(languages, block);
  const [block, ...others] = blocksIn(
    languages,
    withoutQuotations(
      languages,
      parts.blocks.filter((one) => !isOfAnswer(one)),
    ),
  );
  if (others.length > 0) return { fault: `it holds ${others.length + 1} fenced blocks, and only one can be checked` };
  const answer = reply.slice(at, block && startOf(block) > at ? startOf(block) : undefined);
  const hypothesis = splitFences(reply.slice(0, at))?.prose.join('\n') ?? '';
  return stepOf(hypothesis, block, answer.replace(/^[^:]*:\p{Cf}*(?:\*\*)?/u, '').replaceAll('\r\n', '\n'));
}

/** Where a block can act on files, code beside such a block only quotes them, or shows how to run them. */
function withoutQuotations(languages: string[], blocks: Block[]): Block[] {
  const offered = FILE_ACTIONS.filter((kind) => languages.includes(kind));
  const actions = blocks.filter((block) => offered.includes(isDiff(block) ? 'diff' : languageOf(block)));
  return actions.length > 0 ? actions : blocks;
}

/** Whether a block is marked as a diff, or opens as one. */
export function isDiff(block: Block): boolean {
  return (
    languageOf(block) === 'diff' ||
    /^(?:--- .*\n\+\+\+ |diff --git |@@ -\d)/m.test(block.text.split('\n', 5).join('\n'))
  );
}

function stepOf(hypothesis: string, block: Block | undefined, answer: string): Reading<ReasoningStep> {
  const stated = hypothesis.trim().replace(/^[*# ]{0,6}hypothesis\*{0,2}:\*{0,2}\s*/i, '');
  const final = answer.replace(FINAL, '').trim();
  return { value: { hypothesis: stated, ...(block && { block }), ...(final && { final }) } };
}
