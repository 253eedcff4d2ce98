// What format 1 kept in its code, and so is missing from its specs and histories.
import type { Sizing } from '../../core/budget/sizing.js';

export const PHRASES: Record<string, string> = {
  'reply.document':
    'Put the whole finished text, and nothing else, between <document> and </document>. It must stand alone: no remarks on drafts, versions or edits.',
  'reply.changes': 'Put your notes on what you changed between <changes> and </changes>, after it.',
  'reply.ballot':
    'End with one line that starts with the word RANKING and a colon, and then lists each of {{labels}} once, best first, separated by commas. Ties are not allowed.',
  'reply.ballot.json':
    'Answer in JSON with two keys: "reasoning", a brief comparison, and then "ranking", a list that holds each of {{labels}} once, best first.',
  'reply.feedback':
    'Answer with one JSON object. "scores" maps each of {{criteria}} to a whole number from 1 to 5. "issues" is a list, which may be empty, of objects with the keys "criterion", "quote" and "fix".',
  'reply.claims':
    'Answer with one JSON object. Its key "unsupported" holds a list, which may be empty, of objects with the keys "quote" and "reason".',
  'reply.program': 'Give the whole program in one fenced block, marked {{language}}.',
  'reply.step':
    'State your hypothesis in one or two sentences, then give exactly one fenced block, marked {{languages}}. When you know the answer, in this reply or a later one that then needs no block, add a line that starts with FINAL: and gives it.',
  'reply.step.or': ' or ',
  'reply.step.json':
    'Answer in JSON. "hypothesis" is one or two sentences; {{block}} content of the block, or empty if there is nothing to check; "final" is the answer to the task, or empty if you do not know it yet.',
  'reply.step.json.one': '"block" is the {{languages}}',
  'reply.step.json.many': '"language" is one of {{languages}}; "block" is',
  'reply.guidance': 'The user has added this to the task:\n{{guidance}}',
  'reply.fault': 'An earlier reply to this could not be used, because {{fault}}.',
  'scope.deliverable': 'Deliverable: {{value}}',
  'scope.structure': 'Structure: {{value}}',
  'scope.facts': 'Use these facts and no others:\n{{value}}',
  'scope.changes': 'Make these changes and no others:\n{{value}}',
  'check.maxWords': 'At most {{value}} words.',
  'check.minWords': 'At least {{value}} words.',
  'check.sections': 'Required headings: {{value}}',
  'check.required': 'Must contain: {{value}}',
  'check.forbidden': 'Must not contain: {{value}}',
  'check.wordList': 'Use every word listed under "{{value}}", in any inflection.',
  'check.jsonSchema': 'The text must be JSON that fits this schema: {{value}}',
  'check.preserve': "Keep all of the original's {{value}}.",
  'check.marked': 'Keep these passages word for word:\n{{value}}',
  'check.noNewFigures': 'State no figure that was not given.',
  'failure.quote': '{{message}} (at "{{quote}}")',
  'failure.claim': 'The given facts do not support a claim: {{reason}}',
  'feedback.rubric': `coverage: It deals with everything that the task asks for.
accuracy: All that it states agrees with the given facts.
clarity: A reader new to the subject understands it at once.
length: It keeps to any limit on length, and has no padding.`,
  'feedback.issue': '{{criterion}}, at "{{quote}}": {{fix}}',
  'hop.unreadable.hypothesis': 'None could be read.',
  'hop.unreadable.evidence': 'The reply was unusable, so nothing was checked.',
  'hop.unstated': 'None was stated.',
  'hop.shortened': '[{{count}} characters left out]',
  'program.streams': 'The program reads standard input and writes standard output.',
  'next.first': 'Make the first hop.',
  'next.SUCCESS': 'The latest hop passed. Give the answer if that settles the task, or else build on it.',
  'next.FAILED':
    'The latest hop failed. Go back to what has passed, and correct the hypothesis or try another. Repeat none that failed.',
  'next.INCONCLUSIVE': 'The latest hop settled nothing. Check it in a simpler way, or try another hypothesis.',
  'next.closing': 'No further check can be run. Give the answer that the latest hop supports, with no block.',
  'debug.noAction': 'Nothing was run, and the tests still fail. Give a block marked {{kinds}}.',
};

export const SETTINGS: Record<string, unknown> = {
  samples: 5,
  evaluators: 7,
  language: 'python',
  verifier: 'python_interpreter',
};

export const SIZING: Sizing = {
  framingTokens: 256,
  bytesPerReplyToken: 2.5,
  highestRaisedCap: 65_536,
  constrainFromAttempt: 3,
  closingBytes: 1000,
  guidanceBytes: 10_000,
  bytesPerEstimatedToken: 4,
};
