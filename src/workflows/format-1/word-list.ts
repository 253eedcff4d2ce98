import type { CheckFailure } from '../../core/checks/schema.js';
import { inflections } from './inflections.js';

/** A letter or digit of a script that puts spaces between words. */
const WORD_EDGE = '(?![\\p{sc=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}])[\\p{L}\\p{N}]';
const STARTS_A_WORD = new RegExp(`^${WORD_EDGE}`, 'u');
const ENDS_A_WORD = new RegExp(`${WORD_EDGE}$`, 'u');

/** Text without the differences that a reader overlooks: white space, curly quotes, composed accents. */
function plain(text: string): string {
  return text.normalize('NFC').replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, ' ').trim();
}

/** The first place where `plainText` holds the phrase as whole words, in any case: "AI" is not in "said". */
function findPhrase(plainText: string, phrase: string): string | undefined {
  const wanted = plain(phrase);
  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  for (const { 0: found, index } of plainText.matchAll(pattern)) {
    const joinedBefore = STARTS_A_WORD.test(found) && ENDS_A_WORD.test(plainText.charAt(index - 1));
    const joinedAfter = ENDS_A_WORD.test(found) && STARTS_A_WORD.test(plainText.charAt(index + found.length));
    if (!joinedBefore && !joinedAfter) return found;
  }
  return undefined;
}

/** The words on the task's last line such as "Concepts: dog, catch". A batch may fill that line with a JSON array. */
function listedWords(task: string, label: string): string[] {
  const opening = `${label.toLowerCase().replace(/:$/, '')}:`;
  const line = task
    .split('\n')
    .map((one) => one.replace(/[*_`]/g, '').trim())
    .findLast((one) => one.toLowerCase().startsWith(opening));
  const items = line?.slice(opening.length).split(/[,;，、]/) ?? [];
  return [...new Set(items.map((item) => item.replace(/[[\]"]|\.$/g, '').trim()).filter(Boolean))];
}

export function findUnusedWords(text: string, task: string, label: string): CheckFailure[] | null {
  const words = listedWords(task, label);
  if (words.length === 0) return null;
  const plainText = plain(text);
  return words
    .filter((word) => inflections(word).every((form) => findPhrase(plainText, form) === undefined))
    .map((word) => ({ check: 'wordList', message: `Use the word "${word}".` }));
}
