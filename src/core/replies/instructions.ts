import { fillPrompt } from '../text/template.js';
import type { Form } from './forms.js';

/** What ends a prompt, so that a replaced prompt still gets a readable reply. A run freezes these with its prompts. */
export const INSTRUCTIONS = {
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
};

/** `constrained` means that the provider holds the reply to the form's JSON Schema. */
export function instructionFor(prompts: Record<string, string>, form: Form, constrained: boolean): string {
  const fill = (name: keyof typeof INSTRUCTIONS, values?: Record<string, string>): string =>
    fillPrompt(prompts, name, values);
  switch (form.name) {
    case 'text':
      return '';
    case 'document':
      return form.withChanges ? `${fill('reply.document')} ${fill('reply.changes')}` : fill('reply.document');
    case 'ballot':
      return fill(constrained ? 'reply.ballot.json' : 'reply.ballot', { labels: form.labels.join(', ') });
    case 'feedback':
      return fill('reply.feedback', { criteria: form.criteria.join(', ') });
    case 'claims':
      return fill('reply.claims');
    case 'program':
      return fill('reply.program', { language: form.language });
    case 'step': {
      const { languages } = form;
      if (!constrained) return fill('reply.step', { languages: languages.join(fill('reply.step.or')) });
      const block = languages.length > 1 ? 'reply.step.json.many' : 'reply.step.json.one';
      return fill('reply.step.json', { block: fill(block, { languages: languages.join(', ') }) });
    }
  }
}
