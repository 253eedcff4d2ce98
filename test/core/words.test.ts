import fc from 'fast-check';
import { expect, test } from 'vitest';
import { countWords } from '../../src/core/text/words.js';

test.each([
  ['', 0],
  ["It's a well-known fact.\n", 4],
  ['# Title - a\u00a0b', 5],
  ['你好，世界。', 4],
  ['コーヒーを飲む', 7],
  ['用Temporal处理10个文件', 8],
  ['안녕하세요 세계', 2],
  ['𠮷野家 。', 4],
])('%j has %i words', (text, words) => {
  expect(countWords(text)).toBe(words);
});

test('never counts fewer than the runs between white space', () => {
  const texts = fc.string({ unit: fc.constantFrom(...'a1-。語の😀 \n\t\u3000') });
  const property = fc.property(texts, (text) => countWords(text) >= (text.match(/\S+/g)?.length ?? 0));
  fc.assert(property, { seed: 1 });
});
