import { faultOfElision } from './elision.js';
import { type Block, blocksIn, splitFences } from './fences.js';
import { withoutFrame } from './frames.js';
import { trimmed, withLineFeeds } from './lines.js';
import { shareFrom } from './overlap.js';
import type { Reading } from './reading.js';
import { isRefusal } from './refusal.js';
import { shownIn } from './shown.js';
import { lastTry } from './tries.js';

const DEFINED = /(?<=\b(?:def|function|fn|func|class) )\w+|(?<=\b(?:const|let) )\w+(?= = (?:async|function|\())/g;
const REMEDY = 'give the whole program in one fenced block';

/** The bare program: a block in its language, or else the whole reply. */
export function readProgram(rawReply: string, { language }: { language: string }, prompt = ''): Reading<string> {
  const reply = withLineFeeds(rawReply);
  const shown = shownIn(prompt);
  // A tag in a fenced block is the program's own.
  const isTagged = (splitFences(reply)?.prose ?? reply.split('\n')).some((line) => /^\s*<document>/.test(line));
  const tagged = isTagged ? lastTry(reply, []) : { value: null };
  if ('fault' in tagged) return tagged;
  const text = tagged.value ? trimmed(tagged.value.text) : reply;
  const parts = splitFences(text);
  if (!parts) return { fault: `its fenced block is never closed; ${REMEDY}` };
  const block = finalProgram(blocksIn([language], parts.blocks));
  if (!block && isRefusal(text, shown, tagged.value !== null))
    return { fault: `it is an apology or a refusal; ${REMEDY}` };
  const packed = block?.text ?? text;
  const unframed = withoutFrame(packed, shown);
  const program = unframed === packed ? packed.trimEnd() : trimmed(unframed);
  if (!program) return { fault: `its program is empty; ${REMEDY}` };
  // A program may be written anew and hold a bare ellipsis, so only a marker that says what it is counts.
  const sources = shown.blocks.flatMap(({ tag, text }) => (tag === 'program' ? text : []));
  const fault = faultOfElision(program, { ...shown, drafts: [], sources });
  return fault ? { fault } : { value: program };
}

/** The longest block that is no example of another's use, or the last that writes it again. */
function finalProgram(all: Block[]): Block | undefined {
  const blocks = withoutExamples(all);
  const [longest] = blocks.toSorted((a, b) => b.text.length - a.text.length);
  const rewrites = ({ text }: Block): boolean =>
    longest !== undefined && text.length * 2 > longest.text.length && shareFrom(text, longest.text, 1) > 0.6;
  return blocks.slice(-20).findLast(rewrites) ?? longest;
}

/** An example defines nothing, and calls what another block defines. */
function withoutExamples(blocks: Block[]): Block[] {
  const names = blocks.map(({ text }) => text.match(DEFINED) ?? []);
  const defined = new Set(names.flat());
  const isExample = ({ text }: Block, index: number): boolean =>
    names[index]?.length === 0 && (text.match(/\b\w+(?=\()/g) ?? []).some((name) => defined.has(name));
  return blocks.filter((block, index) => !isExample(block, index));
}
