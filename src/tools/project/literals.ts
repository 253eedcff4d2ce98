/** Strings of several lines, and the comments and short strings in which their quotes mean nothing. */
const TOKEN = new RegExp(
  [
    /"""[\s\S]*?"""|'''[\s\S]*?'''/,
    /`(?:\\[\s\S]|[^\\`])*`/,
    /<<[-~]?['"]?([A-Z_]+)\b.*\n(?:.*\n)*?[ \t]*\1\b/,
    /"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'/,
    /(?:#|\/\/).*/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** For each line that starts inside a string or a here-document, the index of the line that opens it. */
export function literalOpenings(lines: string[]): Map<number, number> {
  const text = lines.join('\n');
  const openings = new Map<number, number>();
  let [line, read] = [0, 0];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    line += text.slice(read, index).split('\n').length - 1;
    const opening = line;
    for (const _ of token.matchAll(/\n/g)) openings.set(++line, opening);
    read = index + token.length;
  }
  return openings;
}
