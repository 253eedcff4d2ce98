import type { Passage } from '../../core/checks/verification.js';

const PASSAGE_CHARS = 1200;
// The usual constants of BM25.
const K1 = 1.2;
const B = 0.75;

/** Ranks passages by BM25. */
export class PassageIndex {
  private readonly passages: (Passage & { terms: number })[] = [];
  /** For each term, how often each passage has it. */
  private readonly postings = new Map<string, Map<number, number>>();
  private totalTerms = 0;

  add(source: string, document: string): void {
    for (const text of splitPassages(document)) {
      const terms = termsOf(text);
      const id = this.passages.push({ source, text, terms: terms.length }) - 1;
      this.totalTerms += terms.length;
      for (const term of terms) {
        const counts = this.postings.get(term) ?? new Map<number, number>();
        this.postings.set(term, counts.set(id, (counts.get(id) ?? 0) + 1));
      }
    }
  }

  get isEmpty(): boolean {
    return this.passages.length === 0;
  }

  search(query: string, limit: number): Passage[] {
    const scores = new Map<number, number>();
    const averageTerms = this.totalTerms / this.passages.length;
    for (const term of new Set(termsOf(query))) {
      const counts = this.postings.get(term) ?? new Map<number, number>();
      const rarity = Math.log(1 + (this.passages.length - counts.size + 0.5) / (counts.size + 0.5));
      for (const [id, count] of counts) {
        const length = (this.passages[id]?.terms ?? 0) / averageTerms;
        scores.set(id, (scores.get(id) ?? 0) + (rarity * count * (K1 + 1)) / (count + K1 * (1 - B + B * length)));
      }
    }
    return [...scores]
      .sort(([a, scoreOfA], [b, scoreOfB]) => scoreOfB - scoreOfA || a - b)
      .slice(0, limit)
      .flatMap(([id]) => this.passages[id] ?? [])
      .map(({ source, text }) => ({ source, text }));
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
