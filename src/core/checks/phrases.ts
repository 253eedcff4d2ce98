/** A letter or digit of a script that puts spaces between words. */
const WORD_EDGE = '(?![\\p{sc=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}\\p{sc=Thai}])[\\p{L}\\p{N}]';
const STARTS_A_WORD = new RegExp(`^${WORD_EDGE}`, 'u');
const ENDS_A_WORD = new RegExp(`${WORD_EDGE}$`, 'u');

/** Text without the differences that a reader overlooks: white space, curly quotes, composed accents. */
export function plain(text: string): string {
  return text.normalize('NFC').replace(/[‘’]/g, "'").replace(/[“”]/g, '"').replace(/\s+/g, ' ').trim();
}

/** The first place where `plainText` holds the phrase as whole words, in any case: "AI" is not in "said". */
export function findPhrase(plainText: string, phrase: string): string | undefined {
  const wanted = plain(phrase);
  const pattern = new RegExp(wanted.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'gi');
  for (const { 0: found, index } of plainText.matchAll(pattern)) {
    const joinedBefore = STARTS_A_WORD.test(found) && ENDS_A_WORD.test(plainText.charAt(index - 1));
    const joinedAfter = ENDS_A_WORD.test(found) && STARTS_A_WORD.test(plainText.charAt(index + found.length));
    if (!joinedBefore && !joinedAfter) return found;
  }
  return undefined;
}
