import { quoted } from '../core/quoting.js';
import type { CandidateRecord, Draft } from '../core/record.js';
import type { Document } from '../core/replies/document.js';
import { listFailures, optional, render } from './prompting.js';
import type { Context } from './strategy.js';

export function writeDraft(context: Context, step = 'first draft'): Promise<Document> {
  const shown = context.spec.examples?.draft?.map(({ task, draft }) =>
    optional('example', `${quoted('request', task)}\n${quoted('document', draft)}`),
  );
  const prompt = render(context.spec, 'draft', { examples: shown?.join('') ?? '' });
  return context.ask({ role: 'author', step, prompt, form: { name: 'document' } });
}

/** The user's draft, or else one that the author writes. */
export async function firstDraft(context: Context): Promise<Draft> {
  const text = context.spec.draft ?? (await writeDraft(context)).text;
  return checked(context, text, 'first draft');
}

/** A text with the checks that it fails. The second model is asked only once the free checks pass. */
export async function checked(context: Context, text: string, name: string): Promise<Draft> {
  const { spec } = context;
  const failures = await context.check(text, name);
  if (!spec.checks.claims || failures.length > 0) {
    context.keep({ text, failures });
    return { text, failures };
  }
  context.keep({ text, failures: [{ check: 'claims', message: 'The run ended before its claims were checked.' }] });
  const facts = optional('given_document', spec.draft) + optional('reference', spec.reference);
  const { unsupported } = await context.ask({
    role: 'checker',
    step: `claims of ${name}`,
    prompt: render(spec, 'claims', { facts, draft: quoted('draft', text) }),
    form: { name: 'claims' },
  });
  const draft = {
    text,
    failures: unsupported.map(({ quote, reason }) => ({
      check: 'claims',
      message: `The given facts do not support a claim: ${reason}`,
      quote,
    })),
  };
  context.keep(draft);
  return draft;
}

/** Checks a challenger, and sends it back to the author while it fails, at most `repairs` times. */
export async function repaired(context: Context, name: string, document: Document): Promise<CandidateRecord> {
  let draft = await checked(context, document.text, name);
  for (let repair = 1; repair <= context.spec.repairs && draft.failures.length > 0; repair++) {
    const { text } = await context.ask({
      role: 'author',
      step: `repair ${repair} of ${name}`,
      prompt: render(context.spec, 'repair', {
        draft: quoted('draft', draft.text),
        failures: quoted('failures', listFailures(draft.failures)),
      }),
      form: { name: 'document' },
      asLongAs: draft.text,
    });
    draft = await checked(context, text, name);
  }
  return { name, ...document, ...draft };
}

export function passes(draft: Draft): boolean {
  return draft.failures.length === 0;
}

export function draftOf({ text, failures }: Draft): Draft {
  return { text, failures };
}

/** What a reviser is told of the checks that its draft fails. */
export function failedChecks(draft: Draft): string {
  return passes(draft) ? '' : `\n\n${quoted('failed_checks', listFailures(draft.failures))}`;
}
