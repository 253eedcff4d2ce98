import { NOT_REVIEWED } from '../core/advice/outcome-warnings.js';
import type { RunRecord } from '../core/job/export.js';
import type { PassRecord } from '../core/job/record.js';
import { type Hop, traceOf } from '../core/job/trace.js';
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

interface OpenAiPreference {
  input: Chat;
  preferred_output: Chat['messages'];
  non_preferred_output: Chat['messages'];
}

export const TRAINING_FORMATS = { chat: chatsOf, preferences: preferencesOf, 'openai-dpo': openAiPreferencesOf };

export type TrainingFormat = keyof typeof TRAINING_FORMATS;

/** Why nothing of a run may be trained on, if that is so. */
export function whyUnfit({ review, failedChecks, warnings }: RunRecord): string | undefined {
  if (review?.decision === 'rejected') return 'the result was rejected in review.';
  if (review?.decision === 'sent-back') return 'the result was sent back in review.';
  if (failedChecks) return 'the result fails its checks.';
  return warnings.some(({ code }) => code === NOT_REVIEWED.code) ? 'the result never got its approval.' : undefined;
}

/** A verified trace as one chat. The verifier's output has the user's role, so that no model learns to write its own evidence. */
function chatsOf(run: RunRecord, outputKind: OutputKind): Extraction<Chat> {
  if (outputKind !== 'answer') return { examples: [], whyNone: 'only reason runs make chats.' };
  if (run.review?.edited)
    return { examples: [], whyNone: 'a reviewer edited the answer, so it is not the verified one.' };
  const { final_solution: answer } = traceOf(run, run.spec.task);
  const whyNone = 'no answer was verified.';
  if (answer === null || run.stopReason !== 'verified') return { examples: [], whyNone };
  const turns = checkedHopsOf(run).flatMap(({ hypothesis, status, evidence, block }): Chat['messages'] => {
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

/** The trace's fields are fixed, so what was checked is kept in the pass that made the hop. */
export function checkedHopsOf(run: RunRecord): (Hop & { block?: string })[] {
  const made = run.passes.flatMap((pass) => pass.hop ?? hopInFormat1Notes(pass) ?? []);
  return traceOf(run, run.spec.task).hops.map((hop, index) => ({ ...hop, block: made[index]?.block }));
}

/** Each pass's winner against every candidate that the panel saw and scored lower. A reviewer's edit beats the run's result, and takes its place. */
function preferencesOf({ passes, spec, review, text: reviewed }: RunRecord): Extraction<Preference> {
  const judged = passes.filter(({ judges, candidates }) => judges?.length && candidates);
  const prompt = promptOf(spec);
  const pairs = new Map<string, Preference>();
  const own = passes.at(-1)?.text;
  const edit = review?.edited ? reviewed : null;
  const add = (winner: string, rejected: string): void => {
    const chosen = edit !== null && winner === own ? edit : winner;
    if (chosen.trim() !== rejected.trim()) pairs.set(JSON.stringify([chosen, rejected]), { prompt, chosen, rejected });
  };
  for (const { winner, scores = {}, candidates = [], judges = [] } of judged) {
    const chosen = candidates.find(({ name }) => name === winner);
    if (!chosen || chosen.failures.length > 0) continue;
    for (const { name, text } of candidates) {
      const wasRanked = judges.some(({ ranking }) => ranking.includes(name));
      const hasLost = wasRanked && (scores[name] ?? 0) < (scores[chosen.name] ?? 0);
      if (hasLost && text.trim() !== chosen.text.trim()) add(chosen.text, text);
    }
  }
  if (own) add(own, own);
  const whyNone =
    judged.length === 0
      ? "no panel ranked any drafts. Pairs come from tournaments, and from reviewers' edits."
      : 'every pass was a tie, or had a winner that fails a check.';
  return { examples: [...pairs.values()], whyNone };
}

function openAiPreferencesOf(run: RunRecord): Extraction<OpenAiPreference> {
  const { examples, whyNone } = preferencesOf(run);
  const converted = examples.map(
    ({ prompt, chosen, rejected }): OpenAiPreference => ({
      input: { messages: [{ role: 'user', content: prompt }] },
      preferred_output: [{ role: 'assistant', content: chosen }],
      non_preferred_output: [{ role: 'assistant', content: rejected }],
    }),
  );
  return { examples: converted, whyNone };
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
