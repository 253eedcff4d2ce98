// Reads a job's spec, checkpoints and calls: from its log, and from the plain files in which format 1 kept them.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { CallResult } from '../core/job/calls.js';
import type { CallRecord } from '../core/job/record.js';
import { readJsonFile } from '../files/json-file.js';
import { type CallLabel, type Entry, logPath } from './log/entries.js';
import { linesAfter } from './log/lines.js';
import { readLog } from './log/reader.js';
import { namesIn } from './names.js';

const PLAIN_SPEC = 'spec.json';
const PLAIN_CALLS = 'calls.jsonl';

export function hasSpec(folder: string): boolean {
  return existsSync(join(folder, PLAIN_SPEC)) || readSpec(folder) !== null;
}

export function readSpec<Spec>(folder: string): Spec | null {
  return readLog(folder).value('spec', 0) ?? readJsonFile(join(folder, PLAIN_SPEC));
}

export function readCheckpoint<Kind>(folder: string, sequence: number): Kind | null {
  return readLog(folder).value('checkpoint', sequence) ?? readJsonFile(join(folder, `${sequence}.json`));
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
    ...linesAfter<CallRecord>(join(folder, PLAIN_CALLS), 0).lines,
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
