// A spec's `prompts` holds all the wording that reaches a model. A name with a dot is a phrase: a part of a prompt,
// such as the instruction that ends it.
import { fieldError } from '../core/errors.js';
import { INSTRUCTIONS } from '../core/replies/instructions.js';
import { templateColumns } from '../core/text/template.js';
import { SHARED_PROMPTS } from './shared/prompting.js';
import type { Strategy } from './strategy.js';

type Prompts = Record<string, string>;

export function isPhrase(name: string): boolean {
  return name.includes('.');
}

/** A strategy's wording, with the phrases of the strategies that it runs. */
export function defaultPrompts(strategy: Strategy, members: readonly Strategy[] = []): Prompts {
  const phrases = members.flatMap(({ prompts = {} }) => Object.entries(prompts).filter(([name]) => isPhrase(name)));
  return { ...SHARED_PROMPTS, ...INSTRUCTIONS, ...Object.fromEntries(phrases), ...strategy.prompts };
}

/** Lays a user's prompts over the defaults. A config may replace those of any `known` strategy. */
export function withReplacements(
  strategy: string,
  defaults: Prompts,
  replacements: Prompts,
  known: readonly Strategy[],
): Prompts {
  const prompts = { ...defaults };
  for (const [name, replacement] of Object.entries(replacements)) {
    const original = Object.hasOwn(defaults, name) ? defaults[name] : undefined;
    if (original !== undefined) prompts[name] = completed(name, replacement, templateColumns(original));
    else if (!known.some((other) => Object.hasOwn(other.prompts ?? {}, name))) {
      const names = Object.keys(defaults).filter((one) => !isPhrase(one));
      throw fieldError(['prompts', name], `${strategy} has no prompt "${name}". Its prompts are ${names.join(', ')}.`);
    }
  }
  return prompts;
}

/** A replacement may hold only instructions: what the role must see is added around it. */
function completed(name: string, replacement: string, placeholders: string[]): string {
  const used = templateColumns(replacement);
  const unknown = used.find((placeholder) => !placeholders.includes(placeholder));
  if (unknown) {
    throw fieldError(
      ['prompts', name],
      `The ${name} prompt holds {{${unknown}}}, which nothing fills. It can use ${placeholders.join(', ')}.`,
    );
  }
  const missing = placeholders.filter((placeholder) => !used.includes(placeholder));
  const after = missing.filter((placeholder) => placeholder !== 'task').map((placeholder) => `\n\n{{${placeholder}}}`);
  return (missing.includes('task') ? '{{task}}\n\n' : '') + replacement + after.join('');
}
