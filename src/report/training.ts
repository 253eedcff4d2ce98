import type { RunRecord } from '../core/job/export.js';
import type { PassRecord } from '../core/job/record.js';
import { traceOf } from '../core/job/trace.js';
import type { RunSpec } from '../core/settings/settings.js';
import { quoted } from '../core/text/quoting.js';
import type { OutputKind } from '../strategies/strategy.js';

interface Chat {
  messages: { role: 'user' | 'assistant'; content: string }[];
}

interface Preference {
  prompt: string;
  chosen: string;
  rejected: string;
}

interface Extraction<Example> {
  examples: Example[];
  /** What to tell the user if there are no examples. */
  whyNone: string;
}

export const TRAINING_FORMATS = { chat: chatsOf, preferences: preferencesOf };

export type TrainingFormat = keyof typeof TRAINING_FORMATS;

/** A verified trace as one chat. The verifier's output has the user's role, so that no model learns to write its own evidence. */
function chatsOf(run: RunRecord, outputKind: OutputKind): Extraction<Chat> {
  if (outputKind !== 'answer') return { examples: [], whyNone: 'only reason runs make chats.' };
  const { hops, final_solution: answer } = traceOf(run, run.spec.task);
  const whyNone = 'no answer was verified.';
  if (answer === null || run.stopReason !== 'verified') return { examples: [], whyNone };
  // The trace's fields are fixed, so what was checked is kept in the pass that made the hop.
  const blocks = run.passes.flatMap((pass) => pass.hop ?? hopInFormat1Notes(pass) ?? []).map(({ block }) => block);
  const turns = hops.flatMap(({ hypothesis, status, evidence }, index): Chat['messages'] => {
    const block = blocks[index];
    if (block === undefined) return [];
    return [
      { role: 'assistant', content: `${hypothesis}\n\n${fenced(block)}` },
      { role: 'user', content: quoted('evidence', evidence, `status="${status}"`) },
    ];
  });
  const messages: Chat['messages'] = [
    { role: 'user', content: promptOf(run.spec) },
    ...turns,
    { role: 'assistant', content: `FINAL: ${answer}` },
  ];
  return { examples: [{ messages }], whyNone };
}

/** Each pass's winner against every candidate that the panel saw and scored lower. */
function preferencesOf({ passes, spec }: RunRecord): Extraction<Preference> {
  const judged = passes.filter(({ judges, candidates }) => judges?.length && candidates);
  const prompt = promptOf(spec);
  const pairs = new Map<string, Preference>();
  for (const { winner, scores = {}, candidates = [], judges = [] } of judged) {
    const chosen = candidates.find(({ name }) => name === winner);
    if (!chosen || chosen.failures.length > 0) continue;
    for (const { name, text } of candidates) {
      const wasRanked = judges.some(({ ranking }) => ranking.includes(name));
      const hasLost = wasRanked && (scores[name] ?? 0) < (scores[chosen.name] ?? 0);
      if (!hasLost || text.trim() === chosen.text.trim()) continue;
      pairs.set(JSON.stringify([chosen.text, text]), { prompt, chosen: chosen.text, rejected: text });
    }
  }
  const whyNone =
    judged.length === 0
      ? 'no panel ranked any drafts. Pairs come from tournaments.'
      : 'every pass was a tie, or had a winner that fails a check.';
  return { examples: [...pairs.values()], whyNone };
}

/** What the author was asked. The reference is left out, since only the critic saw it. */
function promptOf({ task, scope = {}, draft }: RunSpec): string {
  const bounds = Object.entries(scope).map(([name, value]) => quoted(name, [value].flat().join('\n')));
  return [task, ...bounds, ...(draft === undefined ? [] : [quoted('draft', draft)])].join('\n\n');
}

/** Release 1.0 recorded a hop only in notes with these titles. */
function hopInFormat1Notes({ notes = [] }: PassRecord): PassRecord['hop'] {
  const noteOf = (wanted: string): string | undefined => notes.find(({ title }) => title === wanted)?.text;
  return noteOf('Hypothesis') ? { block: noteOf('Checked') } : undefined;
}

function fenced(text: string): string {
  let fence = '```';
  while (text.includes(fence)) fence += '`';
  return `${fence}\n${text}\n${fence}`;
}
