import { describe, expect, test } from 'vitest';
import { advise } from '../../src/core/advice/advisor.js';
import { TIERS, tierOf } from '../../src/core/advice/model-tiers.js';
import { scopeWarnings } from '../../src/core/advice/scope-warnings.js';

describe('advise', () => {
  test.each([
    [{ verifiable: true, solvedFirstTry: true }, 'single', 'already passes'],
    [{ verifiable: true }, 'code', 'reason command'],
    [{ verifiable: true, model: 'unheard-of' }, 'code', 'stops by itself'],
    [{ tier: 'weak', rubric: true, maxCalls: 8 }, 'single', 'weak model'],
    [{ tier: 'mid' }, 'autoreason', 'gain most'],
    [{ tier: 'mid', kind: 'technical' }, 'autoreason', 'gain most'],
    [{ tier: 'strong' }, 'autoreason', '3 of 5'],
    [{ tier: 'strong', kind: 'technical' }, 'critique-revise', 'technical'],
    [{ tier: 'frontier', constrained: true }, 'autoreason', '2 of 3'],
    [{ tier: 'frontier' }, 'single', 'drifts'],
    [{ tier: 'frontier', kind: 'technical' }, 'critique-revise', 'drifts'],
    ...TIERS.map((tier) => [{ tier, kind: 'template', constrained: true }, 'single', 'any tier']),
    [{ tier: 'strong', rubric: true, maxCalls: 8 }, 'self-refine', 'rubric'],
    [{ tier: 'mid', rubric: true, maxCalls: 8 }, 'self-refine', 'add checks'],
    [{ tier: 'strong', rubric: true, maxCalls: 3 }, 'single', 'at least 13'],
    [{ tier: 'strong', maxCalls: 20 }, 'autoreason', 'end it early'],
  ])('%j leads to %s', (situation, strategy, reason) => {
    expect(advise(situation)).toMatchObject({ strategy, reason: expect.stringContaining(reason) });
  });

  test('gives the cost, the judges and a cheaper way', () => {
    expect(advise({ model: 'claude-3-5-haiku-latest', rubric: true })).toMatchObject({
      tier: 'mid',
      calls: { min: 60, max: 90 },
      judges: expect.stringContaining('stronger'),
      alternative: { strategy: 'self-refine' },
    });
    expect(advise({ tier: 'strong', maxCalls: 70 })).toMatchObject({
      calls: { min: 60, max: 70 },
      judges: expect.stringContaining('own model'),
    });
  });

  test.each([
    [{ model: 'unheard-of' }, 'The tier of "unheard-of" is unknown. Give --tier'],
    [{}, 'Give --tier'],
    [{ tier: 'huge' }, 'not a tier'],
    [{ kind: 'poem' }, 'not a kind'],
    [{ maxCalls: 0 }, '1 or more'],
  ])('refuses %j', (situation, message) => {
    expect(() => advise(situation)).toThrow(message);
  });
});

test.each([
  ['local', 'weak'],
  ['meta-llama/Llama-3.1-8B-Instruct', 'weak'],
  ['qwen2.5:0.5b', 'weak'],
  ['google/gemini-2.0-flash-001', 'mid'],
  ['claude-sonnet-4-20250514', 'strong'],
  ['anthropic/claude-sonnet-4', 'strong'],
  ['claude-sonnet-4-6', 'frontier'],
  ['claude-opus-4-1', 'frontier'],
  ['claude-sonnet-4-5', undefined],
  ['llama-3.1-70b', undefined],
  ['mixtral-8x7b', undefined],
  ['qwen3-235b-a22b', undefined],
  ['constructor', undefined],
])('the tier of %s is %s', (model, tier) => {
  expect(tierOf(model)).toBe(tier);
});

test("the user's tiers outrank the built-in ones", () => {
  expect(advise({ model: 'acme/Tuned-8B', tiers: { 'tuned-8b': 'mid' } }).tier).toBe('mid');
});

describe('scopeWarnings', () => {
  const codes = (task, scope) => scopeWarnings({ task, scope }).map(({ code }) => code);

  test.each([
    ['Write about our strategy in under 500 words.', 'scope-word-count'],
    ['Explain our strategy. Be concise.', 'scope-concise'],
    ['Explain our strategy in 500 words. Be comprehensive.', 'scope-comprehensive'],
    ['Improve this.', 'scope-unbounded'],
  ])('%j gets %s unless it has a scope', (task, code) => {
    expect(codes(task, { facts: [] })).toEqual([code]);
    expect(codes(task, { structure: 'Problem, then plan' })).toEqual([]);
  });

  test.each([
    'Write a 500-word startup pitch.',
    'Describe the outage. Use only the timeline below. Be concise.',
    'Explain our strategy in exactly four sections.',
    'Address these 3 reviewer concerns.',
    'Cover:\n- price\n- delivery',
    'Fix the typos.',
  ])('%j bounds itself', (task) => {
    expect(codes(task)).toEqual([]);
  });
});
