export interface Block {
  /** What follows the opening fence: a language, and perhaps a file's name. */
  info: string;
  text: string;
}

/** A reply's fenced blocks, and the lines outside them. Null if a block is never closed. */
export function splitFences(reply: string): { prose: string[]; blocks: Block[] } | null {
  const prose: string[] = [];
  const blocks: Block[] = [];
  let open: { indent: number; fence: string; info: string; lines: string[] } | undefined;
  for (const line of reply.split(/\r?\n/)) {
    const [, spaces = '', fence, info = ''] = /^( *)(`{3,}(?!.*`)|~{3,})(.*)$/.exec(line) ?? [];
    if (!open) {
      if (fence) open = { indent: spaces.length, fence, info: info.trim(), lines: [] };
      else prose.push(line);
    } else if (fence?.startsWith(open.fence) && !info.trim() && spaces.length <= open.indent) {
      blocks.push({ info: open.info, text: open.lines.join('\n') });
      open = undefined;
    } else {
      open.lines.push(line.replace(new RegExp(`^ {0,${open.indent}}`), ''));
    }
  }
  return open ? null : { prose, blocks };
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

/** The blocks in these languages, or all if none is. Models add blocks of output that they have made up. */
export function blocksIn(languages: readonly string[], blocks: Block[]): Block[] {
  const wanted = languages.map((info) => languageOf({ info }));
  const matching = blocks.filter((block) => wanted.includes(languageOf(block)));
  return matching.length > 0 ? matching : blocks;
}
