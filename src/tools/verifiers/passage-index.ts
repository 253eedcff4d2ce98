import MiniSearch from 'minisearch';
import type { Passage } from '../../core/checks/verification.js';

const PASSAGE_CHARS = 1200;

/** The passages of some documents, ranked by BM25. */
export class PassageIndex {
  private readonly passages: Passage[] = [];
  private readonly index = new MiniSearch<{ id: number; text: string }>({ fields: ['text'], tokenize: termsOf });

  add(source: string, document: string): void {
    for (const text of splitPassages(document)) this.index.add({ id: this.passages.push({ source, text }) - 1, text });
  }

  get isEmpty(): boolean {
    return this.passages.length === 0;
  }

  search(query: string, limit: number): Passage[] {
    return this.index
      .search(query)
      .slice(0, limit)
      .flatMap(({ id }) => this.passages[id] ?? []);
  }
}

/** Verbatim slices, each cut at the largest break in its second half. */
export function splitPassages(document: string): string[] {
  const passages: string[] = [];
  for (let start = 0; start < document.length; ) {
    let text = document.slice(start, start + PASSAGE_CHARS);
    if (start + text.length < document.length) {
      const cut = ['\n\n', '. ', '。', '\n', ' ']
        .map((mark) => text.lastIndexOf(mark))
        .find((index) => index > PASSAGE_CHARS / 2);
      text = cut ? text.slice(0, cut + 1) : text.replace(/[\uD800-\uDBFF]$/, '');
    }
    start += text.length;
    if (text.trim()) passages.push(text.trim());
  }
  return passages;
}

/** Words without case, accents or a plural's s. In scripts that have no spaces, each character is a term. */
function termsOf(text: string): string[] {
  const plain = text
    .normalize('NFKD')
    .replace(/[\u0300-\u036f]/g, '')
    .toLowerCase()
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/gu, ' $& ');
  return (plain.match(/[\p{L}\p{N}\p{M}]+/gu) ?? []).map((word) => word.replace(/(?<=..[^s])s$/, ''));
}
