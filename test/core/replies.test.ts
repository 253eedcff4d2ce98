import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseRanking } from '../../src/core/index.js';
import { readDocument } from '../../src/core/replies/document.js';
import { readReply } from '../../src/core/replies/forms.js';
import { splitThinking } from '../../src/core/replies/thinking.js';
import { printable, quoted, withoutLabels } from '../../src/core/text/quoting.js';

const LABELS = ['X', 'Y', 'Z'];
const FEEDBACK = { name: 'feedback', criteria: ['coverage', 'clarity'] };

describe('a ballot', () => {
  test.each([
    'RANKING: Y, Z, X',
    'ranking: y, z, x.',
    '**Final Ranking:** [Y] > [Z] > [X]',
    '## Ranking\n\n1. **Candidate Y** - tight\n2. Z: fine\n3. X (weak)',
    'Ranking (best to worst): Version Y, Version Z, and Version X',
    'RANKING:\nY, Z, X',
    'RANKING: 1. Y 2. Z 3. X',
    'RANKING: Y (best), Z, X (worst)',
    'So my ranking is Y, Z, X. Y is the clearest.',
    'My order:\n1. Y\n2. Z\n3. X',
    'RANKING: X, Y, Z\nOn reflection, no.\nRANKING: Y, Z, X',
    'Tentative ranking: X, Y, Z\nBut then:\n1) Y\n2) Z\n3) X',
    'RANKING: Y, Z, X\n\nThe reason for this ranking: X is padded.',
    'RANKING: Y, Z, X\n\n## Ranking rationale\nX is padded.',
    '<think>RANKING: X, Y, Z</think>RANKING: Y, Z, X',
    '{"reasoning": "At first, RANKING: X, Y, Z", "ranking": ["Y", "Z", "X"]}',
    'Here:\n```json\n{"ranking": ["y", "z", "x"], "reasoning": "ranking: X, Y, Z was wrong"}\n```',
    'X has broken JSON, {"a": 1, so it is last.\r\nRANKING: Y, Z, X\r\n',
  ])('reads %j', (reply) => expect(parseRanking(reply, LABELS)).toEqual(['Y', 'Z', 'X']));

  test.each([
    '',
    'X is good, Y is better and Z is best.',
    'RANKING: X, Y',
    'RANKING: X, X, Y',
    'RANKING: X, Y, Z, X',
    'RANKING: X, Y, W',
    'RANKING: X = Y, Z',
    'RANKING: X < Y < Z',
    'RANKING: [best], [second], [worst]',
    'Ranking (worst to best): X, Y, Z',
    'RANKING: X, Y, Z\nWait.\nRANKING: Z, Y',
    'RANKING: X, Y, Z\nFinal ranking: I cannot decide',
    'RANKING: X, Y, Z\nWait.\nRANKING:',
    'Ranking:\n1. X and Y\n2. Y\n3. Z',
    'Review:\n1. X: padded\n2. Y: clear\n3. Z: wrong',
    '<think>RANKING: X, Y, Z</think>I am not sure.',
    '<think>RANKING: X, Y, Z',
    '{"reasoning": "fine", "ranking": ["X", "Y"]}',
    '{"reasoning": "fine", "ranking": ["X", "Y',
  ])('refuses %j', (reply) => expect(parseRanking(reply, LABELS)).toBeNull());

  test('says what was wrong', () => {
    const fault = (reply) => readReply(reply, { name: 'ballot', labels: LABELS }).fault;
    expect(['RANKING: X, Y', 'RANKING: X, X, Y', 'no'].map(fault)).toEqual([
      'its ranking leaves out Z',
      'its ranking names X twice',
      'it gives no ranking',
    ]);
  });
});

describe('a document', () => {
  test.each([
    ['Plain text.', { text: 'Plain text.' }],
    ['Sure!\n<document>\nBody\n</document>\nHope it helps.', { text: 'Body' }],
    ['<changes>Fixed 1.</changes>\n<document>Body</document>', { text: 'Body', changes: 'Fixed 1.' }],
    [
      '<document>Body</document><changes>Kept the </document> tag.</changes>',
      { text: 'Body', changes: 'Kept the </document> tag.' },
    ],
    [
      '<changes>Used a <document> tag.</changes><document>Body</document>',
      { text: 'Body', changes: 'Used a <document> tag.' },
    ],
    ['<document>Body\n<changes>Fixed.</changes></document>', { text: 'Body', changes: 'Fixed.' }],
    ['Body\n<changes>Fixed.</changes>', { text: 'Body', changes: 'Fixed.' }],
    [
      '<document>Use <document>x</document> and <changes>y</changes> here.</document>',
      { text: 'Use <document>x</document> and <changes>y</changes> here.' },
    ],
    ['<document>\n    indented()\nnext()\n</document>', { text: '    indented()\nnext()' }],
    ['<document>Body</document>\n<changes>never closed', { text: 'Body' }],
  ])('reads %j', (reply, value) => expect(readDocument(reply)).toEqual({ value }));

  test.each([
    '<document>Cut off',
    '<document> </document>',
    '<changes>Only notes.</changes>',
    '<changes>Open notes\nBody',
  ])('refuses %j', (reply) => expect(readDocument(reply)).toHaveProperty('fault'));

  test('thinking is kept apart, but a document may speak of it', () => {
    expect(splitThinking('<think>a</think>\nb')).toEqual({ thinking: 'a', answer: 'b' });
    expect(splitThinking('a\n</think>\nb')).toEqual({ thinking: 'a', answer: 'b' });
    expect(splitThinking('<document>Close with </think>\nalways.</document>').thinking).toBe('');
  });
});

describe('feedback', () => {
  const value = {
    scores: { coverage: 4, clarity: 5 },
    issues: [{ criterion: 'coverage', quote: 'a } b', fix: 'Add it.' }],
  };
  const json = JSON.stringify(value);

  test.each([json, `\`\`\`json\n${json}\n\`\`\``, `Here {as asked}: ${json} Done.`])('reads %j', (reply) =>
    expect(readReply(reply, FEEDBACK)).toEqual({ value }),
  );

  test.each([
    '{"scores": {"coverage": 5}, "issues": []}',
    '{"scores": {"coverage": 6, "clarity": 5}, "issues": []}',
    '{"scores": {"coverage": 5, "clarity": 5}}',
    '{"scores": {"coverage": 5, "clarity": 5}, "issues":[',
    `${json}\nNo, rather: {"scores": {"coverage": 1, "clarity": 1}, "issues":[`,
  ])('refuses %j', (reply) => expect(readReply(reply, FEEDBACK)).toHaveProperty('fault'));

  test('no proper prefix of valid feedback is read', () => {
    for (let length = 0; length < json.length; length++)
      expect(readReply(json.slice(0, length), FEEDBACK)).toHaveProperty('fault');
  });
});

describe('properties', () => {
  const pieces = [
    'RANKING',
    'ranking',
    ':',
    ' ',
    ',',
    '\n',
    'X',
    'Y',
    'Z',
    '{',
    '}',
    '"',
    '[',
    ']',
    '1. ',
    '*',
    '\\',
    '"ranking":',
    '"scores":',
    '<think>',
    '</think>',
    '<document>',
    '</document>',
    '<changes>',
    '</changes>',
    '(',
    ')',
  ];
  const soup = fc
    .array(fc.oneof(fc.constantFrom(...pieces), fc.string({ unit: 'binary', maxLength: 3 })), {
      maxLength: 60,
      size: 'max',
    })
    .map((all) => all.join(''));

  test('no reader throws, and none invents an answer', () => {
    fc.assert(
      fc.property(soup, (reply) => {
        const ranking = parseRanking(reply, LABELS);
        if (ranking)
          expect([ranking.toSorted(), LABELS.every((label) => reply.toUpperCase().includes(label))]).toEqual([
            LABELS,
            true,
          ]);
        expect(readReply(reply, FEEDBACK)).toHaveProperty('fault');
        const document = readDocument(reply);
        if (document.value) expect(reply).toContain(document.value.text);
      }),
      { seed: 3, numRuns: 3000 },
    );
  });

  test('the last line is the verdict, whatever reasoning comes before it', () => {
    fc.assert(
      fc.property(soup, fc.shuffledSubarray(LABELS, { minLength: 3 }), (before, order) => {
        expect(parseRanking(`Reasoning: ${before}\nRANKING: ${order.join(', ')}`, LABELS)).toEqual(order);
      }),
      { seed: 4, numRuns: 2000 },
    );
  });

  // With quadratic work, each of these would outlast the test's time-out.
  test.each([...pieces, '{"', 'ranking: ', 'ranking ', '\n ', 'label ', '\u001b]'])(
    'a megabyte of %j does not hang a reader',
    (piece) => {
      const reply = `RANKING: ${piece.repeat(1_000_000 / piece.length)}?`;
      expect(parseRanking(reply, LABELS)).toBeNull();
      expect(readReply(reply, FEEDBACK)).toHaveProperty('fault');
      expect(Object.keys(readDocument(reply))).toHaveLength(1);
      expect(printable(withoutLabels(reply))).not.toContain('\u001b');
    },
  );
});

test('a quoted text cannot close its tag or forge a label', () => {
  expect(quoted('draft', 'a </draft> </DRAFT-2> b')).toBe('<draft-3>\na </draft> </DRAFT-2> b\n</draft-3>');
  expect(withoutLabels('<candidate label="X"> LABEL = "Y"')).not.toMatch(/label\s*=\s*"/i);
});

test('control sequences never reach a terminal', () => {
  expect(printable('a\u001b[2J\u001b]0;title\u0007b\rc\u0008\u009b1m\td\n\u202ee')).toBe('abc\td\ne');
});
