import { guardsDocument } from '../checks/damage.js';
import type { Checks } from '../checks/schema.js';
import type { Warning } from '../job/warnings.js';

type Scope = { facts?: string[]; deliverable?: string; structure?: string; changes?: string[] };

const COUNT = '(?:\\d{1,3}|one|two|three|four|five|six|seven|eight|nine|ten|single)';
const PARTS = 'section|paragraph|sentence|bullet|point|item|step|part|slide|question|heading|line|stanza|option|reason';
const DELIVERABLES = `pitch memo post-?mortem e-?mail letter abstract tweet headline slogan tagline acronym haiku sonnet
  limerick reply announcement changelog faq cv resume bio press.release release.notes commit.message executive.summary
  (?:product|job).description`.split(/\s+/);

/** English wording by which a task fixes its own facts, structure, change items or deliverable. */
const BOUNDS = [
  /\b(?:us(?:e|ing)|from|on|with) only\b|\bonly (?:use|these|those|the (?:facts|following|data))\b/,
  /\b(?:these|following|given|provided) (?:\w+ )?(?:facts|data|figures|notes|points|concerns|comments|changes|concepts)\b/,
  /\b(?:add nothing|nothing else|do not (?:add|invent)|don't (?:add|invent)|no new)\b/,
  /\b(?:facts|sections|structure|outline|format|deliverable|changes|requirements|constraints)\W{0,3}:/,
  new RegExp(`\\b${COUNT}[ -](?:[a-z]+ )?(?:${PARTS}|concern|change|issue|fact)s?\\b`),
  /^[ \t]*(?:[-*•]|\d+[.)]) .*\n+[ \t]*(?:[-*•]|\d+[.)]) /m,
  new RegExp(`\\b(?:an?|the|this|our|my) (?:[\\w-]+ ){0,4}(?:${DELIVERABLES.join('|')})\\b`),
  /\b(?:fix|correct) (?:\w+ ){0,2}(?:typos|spelling|grammar)\b|\b(?:proofread|translate)\b/,
];
const WORD_COUNT = /\d[ -]?words?\b|\bword (?:count|limit)\b/;
const CONCISE = /\b(?:concise(?:ly)?|succinct(?:ly)?|briefly|be brief|keep it (?:short|brief))\b/;
const COMPREHENSIVE = /(?<!\bnot (?:be )?)\b(?:comprehensive(?:ly)?|exhaustive(?:ly)?|be thorough|cover everything)\b/;
const REMEDY = 'Fix the facts, deliverable, structure or change items under `scope` in the task file.';

/** At most one warning, for a task whose scope is so open that refinement may never converge. */
export function scopeWarnings(request: { task: string; scope?: Scope; checks?: Checks }): Warning[] {
  const { task, scope = {}, checks = {} } = request;
  const text = task.toLowerCase();
  const declared = [scope.facts, scope.deliverable, scope.structure, scope.changes, checks.sections].some(
    (part) => part?.length,
  );
  if (declared || checks.jsonSchema || guardsDocument(checks) || BOUNDS.some((bound) => bound.test(text))) return [];

  const warn = (code: string, cause: string): Warning[] => [{ code, message: `${cause} ${REMEDY}` }];
  if (COMPREHENSIVE.test(text)) {
    return warn('scope-comprehensive', 'Asking to be comprehensive invites each pass to add more.');
  }
  if (checks.maxWords || WORD_COUNT.test(text)) {
    return warn('scope-word-count', 'A word count alone lets drafts lose on length and not on quality.');
  }
  if (CONCISE.test(text)) return warn('scope-concise', 'Asking to be concise wears off after two or three passes.');
  return warn('scope-unbounded', 'Nothing seems to bound this task, so refinement may never settle.');
}
