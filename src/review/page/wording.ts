import { jobIdOf } from '../../core/job/ids.js';
import type { Status } from '../../core/job/record.js';
import type { Decision, ReviewState } from '../../core/review/decision.js';
import type { QueueRow } from '../../core/review/queue.js';

export type Tone = 'good' | 'bad' | 'warn' | 'info' | 'plain';

export interface Label {
  label: string;
  tone: Tone;
}

export const STATUSES: Record<Status, Label> = {
  running: { label: 'Running', tone: 'info' },
  paused: { label: 'Paused', tone: 'plain' },
  interrupted: { label: 'Interrupted', tone: 'warn' },
  parked: { label: 'Needs attention', tone: 'warn' },
  'awaiting-review': { label: 'Waiting for your decision', tone: 'info' },
  completed: { label: 'Finished', tone: 'good' },
  failed: { label: 'Failed', tone: 'bad' },
};

export const STATES: Record<ReviewState, Label> = {
  pending: { label: 'To review', tone: 'info' },
  accepted: { label: 'Accepted', tone: 'good' },
  rejected: { label: 'Rejected', tone: 'bad' },
  'sent-back': { label: 'Sent back', tone: 'warn' },
  unfinished: { label: 'Not ready', tone: 'plain' },
};

export const STOP_REASONS: Record<string, string> = {
  converged: 'The judges kept preferring this text to every further revision.',
  'max-passes': 'It used all the passes that it was allowed. More might still change it.',
  budget: 'The budget ran out, so this is the best that it had by then.',
  stopped: 'Someone stopped it, so this is the best that it had by then.',
  threshold: 'Its scores reached the target.',
  'no-issues': 'The critic found nothing more to fix.',
  unchanged: 'The last revision changed nothing.',
  oscillation: 'The revisions began to undo each other.',
  'unreadable-feedback': 'The critic gave no readable feedback, so this is the best text until then.',
  drift: 'The text kept changing without settling.',
  done: 'It took all its steps.',
  verified: 'A program checked the result, and it passed.',
  'steps-checked': 'The checks passed, but code cannot compare the argument with their results.',
};

const CANDIDATES: Record<string, string> = { A: 'the text so far', B: 'the revision', AB: 'a blend of both' };

export function candidateName(name: string): string {
  return CANDIDATES[name] ?? `version ${name}`;
}

export function decisionName({ decision, edited }: Pick<Decision, 'decision' | 'edited'>): string {
  if (decision === 'undone') return 'Decision taken back';
  return `${STATES[decision].label}${edited ? ' with edits' : ''}`;
}

export function rowName({ id, row, runId }: Pick<QueueRow, 'id' | 'row' | 'runId'>): string {
  return id ?? (jobIdOf(runId) === runId ? runId : `Row ${number(row)}`);
}

export function number(value: number): string {
  return value.toLocaleString('en');
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${number(count)} ${count === 1 ? one : many}`;
}

export function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function roughDuration(ms: number): string {
  const minutes = Math.round(ms / 60_000);
  if (minutes < 1) return 'under a minute';
  return `about ${minutes < 90 ? counted(minutes, 'minute') : counted(Math.round(minutes / 60), 'hour')}`;
}

export function dateAndTime(iso: string): string {
  return new Date(iso).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

export function originalName({ isFirstDraft }: { isFirstDraft: boolean }): string {
  return isFirstDraft ? 'The model’s first draft' : 'Original';
}
