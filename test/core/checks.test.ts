// biome-ignore-all lint/suspicious/noTemplateCurlyInString: placeholders are what these tests are about.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { assertValidSchema, schemaCheck } from '../../src/core/checks/json-schema.js';
import { checksSchema } from '../../src/core/checks/schema.js';
import { checkText } from '../../src/core/checks/text-checks.js';
import { InputError } from '../../src/core/errors.js';

const checkJsonSchema = (text, schema) => schemaCheck(schema)(text);
const check = (text, checks, input = '') => checkText(text, checksSchema.parse(checks), { input, facts: input });
const lost = (kind, input, text) =>
  check(text, { preserve: [kind] }, input).map(({ message }) => /"(.*)"/s.exec(message)[1]);

test.each([
  [{ minWords: 5, maxWords: 4 }, 'minWords is above maxWords'],
  [{ forbidden: [{ pattern: '(' }] }, 'Invalid regular expression'],
  [{ maxwords: 5 }, 'maxwords'],
  [{ required: [' '] }, 'Too small'],
])('the schema refuses %j', (checks, message) => {
  expect(checksSchema.safeParse(checks).error.issues[0].message).toContain(message);
});

test('word limits are inclusive, and say how far off the text is', () => {
  expect(check('a '.repeat(120), { minWords: 120, maxWords: 120 })).toEqual([]);
  expect(check('a '.repeat(131), { maxWords: 120 })).toEqual([
    { check: 'maxWords', message: 'The text has 131 words and the limit is 120. Cut at least 11.' },
  ]);
  expect(check('你好', { minWords: 3 })[0].message).toContain('Add at least 1');
});

describe('sections', () => {
  test.each([
    '## Next steps',
    '**Next Steps**',
    'NEXT STEPS\n---',
    '### 2. Next steps ###',
    '1. **Next steps:** ship',
    '**Next steps** ship it',
    'Next steps: ship',
    '## 🚀 Next steps (draft)',
    '<h2>Next steps</h2>',
  ])('%j is the heading', (heading) => {
    expect(check(`Intro\n${heading}\nBody`, { sections: ['Next steps'] })).toEqual([]);
  });

  test.each(['Our next steps are few.', 'Next steps are few.', '## Next'])('%j is not', (line) => {
    expect(check(line, { sections: ['Next steps'] })).toMatchObject([{ check: 'sections' }]);
  });
});

test.each([
  ['AI', 'She said so', false],
  ['AI', 'An ai-led plan', true],
  ["we're sorry", 'We’re\nsorry.', true],
  ['C++', 'Use C++17', true],
  ['退款', '我们会退款给您', true],
  ['API', '调用API接口', true],
  [{ pattern: '^ref\\-\\d+$' }, 'x\nREF-12\n', true],
  [{ pattern: 'TODO', caseSensitive: true }, 'todo', false],
  [{ pattern: '\\p{Emoji_Presentation}' }, 'Go 🚀', true],
  [{ word: 'catch' }, 'She caught it', true],
  [{ word: 'stop' }, 'Stopping now', true],
  [{ word: 'carry' }, 'He carries it', true],
  [{ word: 'dance' }, 'dancing', true],
  [{ word: 'tie' }, 'tying', true],
  [{ word: 'knife' }, 'two knives', true],
  [{ word: 'dog' }, "the dog's bowl", true],
  [{ word: 'tap' }, 'taped tapes', false],
  [{ word: 'pit' }, 'a pitch', false],
])('%j in %j: %s', (matcher, text, found) => {
  expect(check(text, { required: [matcher] })).toHaveLength(found ? 0 : 1);
  expect(check(text, { forbidden: [matcher] })).toHaveLength(found ? 1 : 0);
});

describe('figures', () => {
  test.each([
    ['1,200 users', '1200 users', []],
    ['$1.2 million', '$1,200,000 or 1.2M', []],
    ['1.200,50 €', '1,200.5 euros', []],
    ['three sites, twenty-five staff', '3 sites, 25 staff', []],
    ['１２０件', '120', []],
    ['at 09:00', 'at 9', []],
    ['sizes 8,10,12', 'sizes 8, 10 and 12', []],
    ['a rate of 3e-4', 'a rate of 0.0003 for 4 days', ['4']],
    ['on 24 of 7', 'open 24/7, -7 or 7%', []],
    ['none', '1. One\n2) Two\n## 3. Three\n**4.** Four\nStep 5: go\n### 2.1 Detail', []],
    ['none', 'See https://example.com/2024/7 and {0}', []],
    ['1.2 million', '1.2 billion', ['1.2 billion']],
    ['99.9% for 40 minutes', '99.99% for 40 minutes, then 40.5', ['99.99', '40.5']],
    ['none', '- 15% faster\n2024. A fine year\n3.5 times', ['15', '2024', '3.5']],
    ['version 1.2.3', 'version 1.2.4', ['1.2.4']],
    ['12345678901234567890', '12345678901234567891', ['12345678901234567891']],
  ])('given %j, %j adds %j', (facts, text, added) => {
    expect(check(text, { noNewFigures: true }, facts).map(({ quote }) => quote)).toEqual(added);
  });

  test('facts allow a figure without demanding it', () => {
    const checks = { noNewFigures: true, preserve: ['numbers'] };
    expect(checkText('7 and 8', checks, { input: '7', facts: '8, 9' })).toEqual([]);
  });
});

describe('preserve', () => {
  test('numbers', () => {
    expect(lost('numbers', '1. Pay 1,200 in 3 parts by 2025', 'Pay 1200 in three parts')).toEqual(['2025']);
  });

  test("the task's own word limit is not a number to keep", () => {
    const task = 'In under 120 words, say that we translate 900 words a day.';
    expect(check('We translate 900 words a day.', { maxWords: 120, preserve: ['numbers'] }, task)).toEqual([]);
    expect(check('We translate fast.', { maxWords: 120, preserve: ['numbers'] }, task)).toHaveLength(1);
  });

  test('links, whatever punctuation follows', () => {
    const input = 'See https://a.example/x. (Or https://b.example/y_(z)), [docs](./docs.md), help@a.example!';
    const kept = '[x](https://a.example/x), **https://b.example/y_(z)** [d](./docs.md) <mailto:help@a.example>';
    expect(lost('links', input, kept)).toEqual([]);
    expect(lost('links', input, kept.replace('/x', '/xy').replace('./docs', 'doc'))).toEqual([
      'https://a.example/x',
      './docs.md',
    ]);
  });

  test('placeholders', () => {
    const input = '{{ name }} {n} ${sum} %(who)s %s %s, 50%discount, 5% sure, {"a": 1} https://a.example/%20s';
    expect(lost('placeholders', input, '')).toEqual(['{{ name }}', '{n}', '${sum}', '%(who)s', '%s']);
    expect(lost('placeholders', input, '{{name}} {n} {sum} %(who)s %s')).toEqual(['${sum}', '%s']);
  });

  test('marked passages, with or without their tags', () => {
    const input = 'Hi. <keep>No refunds\nafter 30 days.</keep> Bye. <keep>Terms apply.</keep>';
    expect(lost('marked', input, 'No refunds after 30 days. <keep>Terms apply.</keep>')).toEqual([]);
    expect(lost('marked', input, 'No refunds after 30 days. Terms may apply.')).toEqual(['Terms apply.']);
  });

  test('a task that only mentions the marker protects nothing', () => {
    expect(lost('marked', 'Leave <keep> passages alone. <keep>Terms apply.</keep>', 'Terms apply.')).toEqual([]);
  });

  test('an unchanged text always passes', () => {
    const parts = ['1', '0', ',', '.', ' ', '\n', 'k', '%s', '{', '}', 'https://a.b/', '(', ')', '<keep>', '</keep>'];
    const checks = { preserve: ['numbers', 'links', 'placeholders', 'marked'], noNewFigures: true };
    const property = fc.property(fc.string({ unit: fc.constantFrom(...parts), maxLength: 30 }), (text) => {
      expect(check(text, checks, text)).toEqual([]);
    });
    fc.assert(property, { seed: 1, numRuns: 500 });
  });
});

describe('jsonSchema', () => {
  const schema = { type: 'object', required: ['name'], properties: { size: { enum: ['S', 'M'] } } };

  test('names each fault and its place', () => {
    expect(checkJsonSchema('{"name": "a"}', schema)).toEqual([]);
    expect(checkJsonSchema('{"size": "L"}', schema).map(({ message }) => message)).toEqual([
      "The JSON must have required property 'name'.",
      'The value at /size must be equal to one of the allowed values: ["S","M"].',
    ]);
    expect(checkJsonSchema('```json\n{"name": "a"}\n```', schema)[0].message).toContain('no code fence');
  });

  test('follows the declared draft', () => {
    const tuple = { $schema: 'http://json-schema.org/draft-07/schema#', items: [{ type: 'string' }] };
    expect(checkJsonSchema('[1]', tuple)).toHaveLength(1);
  });

  test.each([{ type: 'strnig' }, { requierd: ['a'] }, { $ref: '#/none' }])('refuses %j', (bad) => {
    expect(() => assertValidSchema(bad)).toThrow(InputError);
  });
});
