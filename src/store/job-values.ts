// Reads a job's spec, checkpoints and calls: from its log, and from the plain files in which format 1 kept them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Abridged, DRAFT, hasNotes, restore, wholeResult } from '../core/job/abridged.js';
import { type CallResult, callActivityId } from '../core/job/calls.js';
import type { CallRecord } from '../core/job/record.js';
import { readJsonFile } from '../files/json-file.js';
import { type CallLabel, type Entry, logPath } from './log/entries.js';
import { linesAfter } from './log/lines.js';
import { readLog } from './log/reader.js';
import { namesIn } from './names.js';

const PLAIN_SPEC = 'spec.json';
const PLAIN_CALLS = 'calls.jsonl';

export function hasSpec(folder: string): boolean {
  return readLog(folder).has('spec', 0) ? readSpec(folder) !== null : existsSync(join(folder, PLAIN_SPEC));
}

export function readSpec<Spec>(folder: string): Spec | null {
  const log = readLog(folder);
  return log.has('spec', 0) ? log.value('spec', 0) : readJsonFile(join(folder, PLAIN_SPEC));
}

export function readCheckpoint<Kind extends object>(folder: string, sequence: number): Kind | null {
  const log = readLog(folder);
  if (log.has('checkpoint', sequence)) return log.value('checkpoint', sequence);
  const plain = readJsonFile<Abridged<Kind>>(join(folder, `${sequence}.json`));
  return plain?.abridged ? restored(folder, plain) : plain;
}

/** A client of release 1.0 stores a newer worker's checkpoint with its notes. Null if a text that they name is missing. */
function restored<Kind extends object>(folder: string, checkpoint: Abridged<Kind>): Kind | null {
  const sources = new Map([...readCalls(folder)].map(([number, { result }]) => [callActivityId(number), result.reply]));
  const draft = readSpec<{ draft?: string }>(folder)?.draft;
  if (draft !== undefined) sources.set(DRAFT, draft);
  const whole = restore(checkpoint, sources);
  return hasNotes(whole) ? null : whole;
}

/** In order. A batch's run into the thousands, and few of those have a checkpoint. */
export function storedSequences(folder: string): number[] {
  const plain = namesIn(folder).flatMap((name) => Number(/^(\d+)\.json$/.exec(name)?.[1]) || []);
  return [...new Set([...plain, ...readLog(folder).numbers('checkpoint')])].sort((a, b) => a - b);
}

/** The calls by number. There may be some that no checkpoint lists, whose answers never reached Temporal. */
export function readCalls(folder: string): Map<number, CallRecord> {
  const log = readLog(folder);
  const calls = [
    ...linesAfter<CallRecord>(join(folder, PLAIN_CALLS), 0)
      .lines.filter(({ request }) => !log.has('call', request.number))
      .map((call) => ({ ...call, result: wholeResult(call.result) })),
    ...log.numbers('call').flatMap((number) => log.value<CallRecord>('call', number) ?? []),
  ];
  return new Map(calls.map((call) => [call.request.number, call]));
}

/** The same calls, without unpacking their texts. */
export function readCallLabels(folder: string): Map<number, CallLabel> {
  const plain = linesAfter<CallRecord>(join(folder, PLAIN_CALLS), 0).lines.map(labelOf);
  return new Map([...plain, ...readLog(folder).callLabels()].map((label) => [label.number, label]));
}

export function labelOf({ request: { number, model }, result: { usage, cost, at } }: CallRecord): CallLabel {
  return { number, model, usage, cost, at };
}

export interface CallUse extends Pick<CallResult, 'usage' | 'cost'> {
  number: number;
}

/** Gives a function that gives what the calls have used that were answered since it was last called. */
export function followCalls(folder: string): () => CallUse[] {
  let [plainEnd, logEnd] = [0, 0];
  return () => {
    const plain = linesAfter<CallRecord>(join(folder, PLAIN_CALLS), plainEnd);
    const logged = linesAfter<Entry>(logPath(folder), logEnd);
    [plainEnd, logEnd] = [plain.end, logged.end];
    return [
      ...plain.lines.map(({ request, result }) => ({ ...result, number: request.number })),
      ...logged.lines.filter((entry) => entry.kind === 'call'),
    ];
  };
}
