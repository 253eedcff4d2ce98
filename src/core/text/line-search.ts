/** The start of the line that holds a place. */
export function lineStart(text: string, at: number): number {
  return at === 0 ? 0 : text.lastIndexOf('\n', at - 1) + 1;
}

/** The line that starts at a place, without its line break. */
export function lineAt(text: string, start: number): string {
  const end = text.indexOf('\n', start);
  return text.slice(start, end < 0 ? undefined : end);
}

/** The lines that may match one of the patterns, found without splitting a text of millions of lines. Case is ignored. */
export function* linesWith(text: string, patterns: RegExp[]): Generator<{ start: number; line: string }> {
  const any = new RegExp(patterns.map(({ source }) => source).join('|'), 'gim');
  for (let found = any.exec(text); found; found = any.exec(text)) {
    const start = lineStart(text, found.index);
    const line = lineAt(text, start);
    any.lastIndex = start + line.length + 1;
    yield { start, line };
  }
}
