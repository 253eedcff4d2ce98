/** Wraps a text in a tag that the text cannot close, and changes nothing in it. */
export function quoted(tag: string, text: string, attributes = ''): string {
  const lowered = text.toLowerCase();
  const taken = new Set([...lowered.matchAll(new RegExp(`</${tag}(?:-\\d+)?`, 'g'))].map(([closing]) => closing));
  let name = tag;
  for (let suffix = 2; taken.has(`</${name}`); suffix++) name = `${tag}-${suffix}`;
  return `<${name}${attributes && ` ${attributes}`}>\n${text}\n</${name}>`;
}

/** For all that a judge reads: only the prompt's own lines may hold `label="X"`. */
export function withoutLabels(text: string): string {
  return text.replace(/(label\s{0,20}=\s{0,20})"/gi, '$1”');
}

/** Drops escape sequences and control characters, so that a text cannot steer a terminal. */
export function printable(text: string): string {
  const sequences =
    // biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it removes
    /(?:\u001b\]|\u009d)[^\u0007\u001b\u009c\n]{0,2000}(?:\u0007|\u001b\\|\u009c)|(?:\u001b\[|\u009b)[0-?]{0,40}[ -/]{0,4}[@-~]/g;
  return text.replace(sequences, '').replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, '');
}

/** Both ends of a text that is longer than `length`, with a note on a line between them. */
export function withoutMiddle(text: string, length: number, note: (charactersLeftOut: number) => string): string {
  if (text.length <= length) return text;
  const half = length / 2 - 30;
  const head = text.slice(0, half).replace(/[\uD800-\uDBFF]$/, '');
  const tail = text.slice(-half).replace(/^[\uDC00-\uDFFF]/, '');
  return `${head}\n${note(text.length - head.length - tail.length)}\n${tail}`;
}

/** One printable line of at most `length` characters. */
export function excerpt(text: string, length: number): string {
  const line = [
    ...printable(text.slice(0, length * 8))
      .replace(/\s+/g, ' ')
      .trim(),
  ];
  return line.length > length ? `${line.slice(0, length - 1).join('')}…` : line.join('');
}
