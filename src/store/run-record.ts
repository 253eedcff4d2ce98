import type { LooseCalls, MissingCall, RunRecord } from '../core/job/export.js';
import { type Checkpoint, FORMAT, type RunHeader, type RunResult, resultOf, withSuccess } from '../core/job/record.js';
import { runKeysOf } from '../core/job/sections.js';
import { type Decision, reviewOf, standingDecision } from '../core/review/decision.js';
import type { RunStore } from './store.js';

export function storedResult(store: RunStore, header: RunHeader): RunResult {
  return reviewed(ownResult(store, header), store.decisions(header.id));
}

/** A result as its reviewers have left it. */
function reviewed(result: RunResult, decisions: Decision[]): RunResult {
  return withSuccess(withDecision(result, decisions));
}

function withDecision({ review, ...result }: RunResult, decisions: Decision[]): RunResult {
  const standing = standingDecision(decisions, result.text);
  if (!standing) return result;
  if (!standing.edited) return { ...result, review: reviewOf(standing) };
  const { failedChecks: _, output, ...edited } = result;
  const { text, failedChecks } = standing;
  return { ...edited, text, ...(failedChecks && { failedChecks }), review: reviewOf(standing) };
}

/** Without a reviewer's edit. */
export function ownResult(store: RunStore, header: RunHeader): RunResult {
  return resultOf({ text: null, ...(header.sequence > 0 && store.checkpoint<Checkpoint>(header)), header });
}

export function runRecord(store: RunStore, header: RunHeader): RunRecord {
  const checkpoints = store.checkpoints(header);
  const last = checkpoints.at(-1);
  const decisions = store.decisions(header.id);
  const all = checkpoints.flatMap(({ pass, text }) => (pass ? [{ ...pass, text }] : []));
  // A run whose workflow was lost may have gone back to its first draft.
  const passes = all.slice(
    Math.max(
      0,
      all.findLastIndex(({ pass }) => pass === 0),
    ),
  );
  return {
    format: FORMAT,
    kind: 'run',
    ...reviewed(resultOf({ text: null, ...last, header }), decisions),
    startedAt: header.startedAt,
    updatedAt: header.updatedAt,
    spec: store.spec(header.id),
    passes,
    evaluation: last?.evaluation,
    events: checkpoints.flatMap(({ events }) => events),
    ...callsOf(store, header.id, checkpoints),
    ...(decisions.length > 0 && { decisions }),
    ...(header.sections && { sections: sectionRecords(store, header.id, header.sections.count) }),
  };
}

/** The records of those of a row's sections that have begun. */
export function sectionRecords(store: RunStore, rowId: string, count: number): RunRecord[] {
  return runKeysOf({ key: rowId, sections: count }).flatMap((id) => {
    const header = store.header(String(id)) as RunHeader | null;
    return header ? runRecord(store, header) : [];
  });
}

/** Every call of a run that may have been paid for. `calls` has those that these checkpoints list. */
export function callsOf(store: RunStore, id: string, checkpoints: Checkpoint[]): Pick<RunRecord, 'calls'> & LooseCalls {
  const logged = store.loggedCalls(id);
  const sent = store.sentCalls(id);
  const listed = new Set(checkpoints.flatMap(({ calls }) => calls));
  const otherCalls = [...logged.values()].filter(({ request }) => !listed.has(request.number));
  const missingCalls = [...new Set([...sent.keys(), ...listed])]
    .filter((number) => !logged.has(number))
    .map((number): MissingCall => {
      const { reserve, at, ...known } = sent.get(number) ?? { number, reserve: null, at: null };
      return { ...known, why: listed.has(number) ? 'not-stored' : 'unanswered' };
    });
  return {
    calls: [...listed].flatMap((number) => logged.get(number) ?? []),
    ...(otherCalls.length > 0 && { otherCalls }),
    ...(missingCalls.length > 0 && { missingCalls }),
  };
}
