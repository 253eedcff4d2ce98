const URL = /\b(?:https?:\/\/|www\.|mailto:)[^\s<>"`“”\u3000-\u303f\uff00-\uffef]+/gi;
const EMAIL = /\b[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g;
const MARKDOWN_TARGET = /\]\(([^\s()]{1,2000})[\s)]/g;
/** {{x}}, ${x}, {x}, {0:.2f}, %(x)s, %1$s and %s, but not the "%d" of "50%discount". */
const PLACEHOLDER =
  /\{\{\{?[^{}\n]{1,100}\}\}\}?|\$\{[^{}\n]{1,100}\}|\{[\p{L}\d_.-]{1,100}(?::[^\s{}]{1,20})?\}|(?<![\d%])%(?:\(\w+\)|\d\$)?\d*(?:\.\d+)?[sdif@](?![a-z])/gu;

/** Web and mail addresses, and the targets of Markdown links, without the punctuation of the sentence around them. */
export function linksIn(text: string): string[] {
  const urls = (text.match(URL) ?? []).flatMap((url) => url.split('](')).map(withoutPunctuation);
  const targets = [...text.matchAll(MARKDOWN_TARGET)].map(([, target = '']) => target);
  return [...urls, ...targets, ...(text.match(EMAIL) ?? [])].map((link) => link.replace(/^mailto:/i, ''));
}

export function placeholdersIn(text: string): string[] {
  return text.replace(URL, (url) => url.replace(/%[\da-f]{2}/gi, '')).match(PLACEHOLDER) ?? [];
}

/** The text without links and placeholders, whose digits are not figures. */
export function prose(text: string): string {
  return text.replace(MARKDOWN_TARGET, '] ').replace(URL, ' ').replace(EMAIL, ' ').replace(PLACEHOLDER, ' ');
}

/** A link ends at a bracket that it did not open, as in "(see https://example.com/a_(b))". */
function withoutPunctuation(url: string): string {
  let depth = 0;
  let end = 0;
  for (let index = 0; index < url.length; index++) {
    const character = url.charAt(index);
    if ('(['.includes(character)) depth++;
    if (')]'.includes(character) && --depth < 0) break;
    if (!".,;:!?'’*_~|…".includes(character)) end = index + 1;
  }
  return url.slice(0, end);
}
