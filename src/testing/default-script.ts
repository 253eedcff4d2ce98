import type { ScriptedCall } from './scripted-call.js';

const MARK = /^Simulated (draft|merge) (\d+)\./;

/**
 * A reply that depends on the prompt alone, so a run ends the same way after any retry or restart.
 * Each revision has the next number, and judges prefer numbers up to `peak`: B wins `peak` passes, and then A wins.
 */
export function defaultReply({ role, prompt, draft, candidates }: ScriptedCall, peak: number, bytes: number): string {
  const numberOf = (text = ''): number => Number(MARK.exec(text)?.[2] ?? 0);
  const document = (kind: string, number: number): string => {
    const lead = `Simulated ${kind} ${number}. A script wrote this, and no model.`;
    return `<document>\n${lead.padEnd(bytes, ` Filler for ${kind} ${number}.`).trimEnd()}\n</document>`;
  };
  const merit = (text: string): number =>
    (numberOf(text) > peak ? -numberOf(text) : numberOf(text)) - (MARK.exec(text)?.[1] === 'merge' ? 0.5 : 0);
  switch (role) {
    case 'author':
      return draft === undefined
        ? document('draft', 0)
        : `${document('draft', numberOf(draft) + 1)}\n<changes>Simulated change note.</changes>`;
    case 'synthesizer':
      return document('merge', Math.max(...candidates.map(({ text }) => numberOf(text))));
    case 'critic':
      return `1. Simulated problem with draft ${numberOf(draft)}.`;
    case 'judge': {
      const ranked = candidates.toSorted((a, b) => merit(b.text) - merit(a.text));
      return `Simulated reasoning.\nRANKING: ${ranked.map(({ label }) => label).join(', ')}`;
    }
    case 'feedback': {
      const criteria = /maps each of (.+) to a whole number/.exec(prompt)?.[1]?.split(', ') ?? [];
      const score = Math.max(1, Math.min(5, 5 - peak + numberOf(draft)));
      const issues = score < 5 ? [{ criterion: criteria[0], quote: draft?.slice(0, 9), fix: 'Simulated fix.' }] : [];
      return JSON.stringify({ scores: Object.fromEntries(criteria.map((name) => [name, score])), issues });
    }
    case 'checker':
      return '{"unsupported": []}';
    case 'programmer':
      return '```\n"Simulated program."\n```';
    case 'reasoner': {
      const [language, print] = /marked javascript|the javascript content/.test(prompt)
        ? ['javascript', 'console.log']
        : ['python', 'print'];
      return `Simulated hypothesis.\n\`\`\`${language}\n${print}(6 * 7)\n\`\`\`\nFINAL: Simulated answer 42`;
    }
  }
}
