// Mistakes that a strategy in plain JavaScript can make, and that would otherwise show as a missing result.
import { InputError } from '../core/errors.js';
import { FORM_NAMES } from '../core/replies/forms.js';
import type { Question, Step, Strategy } from './strategy.js';

export function assertIsStep({ name }: Pick<Strategy, 'name'>, step: Step<unknown> | undefined): void {
  if (step && (!step.best || typeof step.best.text === 'string')) return;
  throw new InputError(`The strategy ${name} must return { state, best }, where best is { text, failures } or null.`);
}

export function assertIsQuestion({ form }: Question): void {
  if (FORM_NAMES.includes(form?.name)) return;
  throw new InputError(
    `A strategy asked for the form ${JSON.stringify(form?.name)}. Use one of ${FORM_NAMES.join(', ')}.`,
  );
}
