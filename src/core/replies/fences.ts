import { visible } from '../text/quoting.js';

export interface Block {
  /** What follows the opening fence: a language, and perhaps a file's name. */
  info: string;
  text: string;
}

export interface Fence {
  indent: number;
  marks: string;
  info: string;
}

/** The fence that a line is, if it is one. */
export function fenceOf(line: string): Fence | undefined {
  if (!/[`~]/.test(line)) return undefined;
  const [, spaces = '', marks, info = ''] = /^( *)(`{3,}(?!`)(?!.*`)|~{3,}(?!~))(.*)$/s.exec(visible(line)) ?? [];
  return marks ? { indent: spaces.length, marks, info: info.trim() } : undefined;
}

export function closes(open: Fence, fence: Fence | undefined): boolean {
  return fence?.marks.startsWith(open.marks) === true && !fence.info && fence.indent <= open.indent;
}

/** The first and last line of each fenced block. Null if a block is never closed. */
function fencedLines(lines: string[]): { open: Fence; first: number; last: number }[] | null {
  const blocks = [];
  let block: { open: Fence; first: number } | undefined;
  for (const [index, line] of lines.entries()) {
    const fence = fenceOf(line);
    if (!block) block = fence && { open: fence, first: index };
    else if (closes(block.open, fence)) {
      blocks.push({ ...block, last: index });
      block = undefined;
    }
  }
  return block ? null : blocks;
}

/** A reply's fenced blocks, and the lines outside them. Null if a block is never closed. */
export function splitFences(reply: string): { prose: string[]; blocks: Block[] } | null {
  const lines = reply.split(/\r?\n/);
  const fenced = fencedLines(lines);
  if (!fenced) return null;
  const blocks = fenced.map(({ open, first, last }) => {
    const indent = new RegExp(`^ {0,${open.indent}}`);
    const content = lines.slice(first + 1, last).map((line) => line.replace(indent, ''));
    return { info: open.info, text: content.join('\n') };
  });
  const prose = [...fenced, { first: lines.length }].flatMap(({ first }, index) =>
    lines.slice((fenced[index - 1]?.last ?? -1) + 1, first),
  );
  return { prose, blocks };
}

/** Where a text's fenced blocks stand. There are none if one is never closed. */
export function fencedSpans(text: string): { start: number; end: number }[] {
  const lines = text.split('\n');
  const starts = [0];
  for (const line of lines) starts.push((starts.at(-1) ?? 0) + line.length + 1);
  return (fencedLines(lines) ?? []).map(({ first, last }) => ({
    start: starts[first] ?? 0,
    end: starts[last + 1] ?? 0,
  }));
}

const ALIASES = new Map([
  ...['py', 'python3'].map((alias) => [alias, 'python'] as const),
  ...['js', 'node', 'mjs', 'cjs'].map((alias) => [alias, 'javascript'] as const),
  ...['bash', 'shell'].map((alias) => [alias, 'sh'] as const),
  ...['patch', 'udiff'].map((alias) => [alias, 'diff'] as const),
]);

export function languageOf({ info }: Pick<Block, 'info'>): string {
  const word = info.toLowerCase().split(/[\s:]/)[0] ?? '';
  return ALIASES.get(word) ?? word;
}

export function isIn(languages: readonly string[], block: Block): boolean {
  return languages.some((info) => languageOf({ info }) === languageOf(block));
}

/** The blocks in these languages, or all if none is. Models add blocks of output that they have made up. */
export function blocksIn(languages: readonly string[], blocks: Block[]): Block[] {
  const matching = blocks.filter((block) => isIn(languages, block));
  return matching.length > 0 ? matching : blocks;
}
