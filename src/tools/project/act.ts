import { capEvidence, type Verification } from '../../core/checks/verification.js';
import { InputError } from '../../core/errors.js';
import type { ProjectAction, ProjectOutcome } from '../../core/job/activities.js';
import { byteLength, kilobytes, MAX_TEXT_BYTES } from '../../core/limits.js';
import { quoted } from '../../core/text/quoting.js';
import { assertStarted, verdictOf } from '../commands/result.js';
import type { CommandOptions } from '../commands/run.js';
import { applyHunks, inFormOf } from './hunks.js';
import { readLooseDiff } from './loose-diff.js';
import { type Edits, editsOf, patchOf } from './patch.js';
import type { Project } from './project.js';
import { assertNoSandboxFault, limitWarning } from './sandbox-faults.js';

type Edit = Extract<ProjectAction, { type: 'diff' | 'file' }>;

const READ_CHARS = 24_000;
const NAMES_LISTED = 300;

/** Carries out one action on the snapshot with `patch` applied. A mistake of the model's is a FAILED outcome. */
export async function act(
  project: Project,
  action: ProjectAction,
  patch: string,
  options: CommandOptions,
): Promise<ProjectOutcome> {
  const edits = editsOf(patch, project.original);
  try {
    switch (action.type) {
      case 'list':
        return { status: 'SUCCESS', evidence: listing(project), patch };
      case 'test': {
        const result = await project.run(project.settings.test, edits, options);
        assertStarted('test', project.settings.test, result);
        assertNoSandboxFault(project.settings, result, options);
        return { ...withCappedEvidence(verdictOf(result)), patch, warning: limitWarning(result) };
      }
      case 'read':
        return { ...read(project, action.paths, edits), patch };
      case 'run':
        return { ...(await experiment(project, action, edits, options)), patch };
      default:
        return await tryEdit(project, action, patch, options);
    }
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { status: 'FAILED', evidence: `Nothing was changed. ${error.message}`, patch };
  }
}

function listing(project: Project): string {
  const names = project.names().sort((a, b) => a.split('/').length - b.split('/').length);
  const lines = names.slice(0, NAMES_LISTED).map((name) => (project.isProtected(name) ? `${name} (protected)` : name));
  return [...lines.sort(), ...(names.length > lines.length ? [`and ${names.length - lines.length} more`] : [])].join(
    '\n',
  );
}

function read(project: Project, paths: string[], edits: Edits): Verification {
  let room = READ_CHARS;
  let found = false;
  const parts = paths.slice(0, 20).map((path) => {
    const [, given = '', from = '1', to] = /^(.*?)(?::(\d+)(?:-(\d+))?)?$/.exec(path.slice(0, 250)) ?? [];
    const name = project.nameOf(given);
    const content = contentOf(project, edits, name);
    if (content === undefined) return `${JSON.stringify(given)} is not a text file of the project.`;
    found = true;
    const wanted = content
      .split('\n')
      .slice(Math.max(0, Number(from) - 1), to ? Number(to) : undefined)
      .join('\n');
    const shown = wanted.slice(0, room);
    room -= shown.length;
    const next = Number(from) + shown.split('\n').length - 1;
    const rest = shown.length < wanted.length ? `\nIt is cut here. Read ${name}:${next} for the rest.` : '';
    return quoted('file', shown, `path=${JSON.stringify(name)}`) + rest;
  });
  return { status: found ? 'SUCCESS' : 'FAILED', evidence: parts.join('\n') || 'No file was named.' };
}

async function experiment(
  project: Project,
  { language, text }: Extract<ProjectAction, { type: 'run' }>,
  edits: Edits,
  options: CommandOptions,
): Promise<Verification> {
  const isModule = /^import\b|\bawait import\(/m.test(text);
  const [program, extension] = {
    python: ['python3', 'py'],
    javascript: ['node', isModule ? 'mjs' : 'cjs'],
    sh: ['sh', 'sh'],
  }[language];
  const file = `.experiment.${extension}`;
  return withCappedEvidence(
    verdictOf(await project.run(`${program} ${file}`, new Map([...edits, [file, text]]), options)),
  );
}

/**
 * An edit is tried alone first, which drops earlier edits that were wrong, and then on top of them, for faults that
 * take several edits.
 */
async function tryEdit(project: Project, edit: Edit, patch: string, options: CommandOptions): Promise<ProjectOutcome> {
  const candidates = new Set<string>();
  let refusal: unknown = new InputError('The edit leaves the project as it was at the start.');
  for (const base of new Set(['', patch])) {
    try {
      candidates.add(patchWith(project, edit, editsOf(base, project.original)));
    } catch (error) {
      refusal = error;
    }
  }
  if (candidates.size === 0 || (candidates.has('') && candidates.size === 1 && !patch)) throw refusal;
  let outcome: ProjectOutcome = { status: 'FAILED', evidence: 'The project is as it was at the start.', patch: '' };
  for (const candidate of candidates) {
    // With no change, a pass would only show that the tests are flaky.
    if (!candidate) continue;
    const result = await project.run(project.settings.test, editsOf(candidate, project.original), options);
    outcome = { ...withCappedEvidence(verdictOf(result)), patch: candidate };
    if (outcome.status === 'SUCCESS') break;
  }
  return outcome;
}

function patchWith(project: Project, edit: Edit, edits: Edits): string {
  const change = (name: string, make: (content: string) => string | null): void => {
    project.assertEditable(name);
    edits.set(name, make(contentOf(project, edits, name) ?? ''));
  };
  if (edit.type === 'file') {
    change(project.nameOf(edit.path), (old) => inFormOf(old, edit.text));
  } else {
    for (const [path, hunks] of readLooseDiff(edit.text, edit.path)) {
      if (path === '') throw new InputError('The diff names no file. Start it with its --- and +++ lines.');
      const name = nameInDiff(project, path);
      if (!hunks && !edits.has(name) && project.original(name) === undefined) {
        throw new InputError(`${JSON.stringify(name)} is not a text file of the project, and cannot be deleted.`);
      }
      // A file that an earlier edit added may be added afresh.
      const isFresh = hunks?.[0]?.isNewFile && project.original(name) === undefined;
      change(name, (old) => hunks && applyHunks(name, isFresh ? '' : old, hunks));
    }
  }
  const patch = patchOf(edits, project.original);
  if (byteLength(patch) <= MAX_TEXT_BYTES) return patch;
  throw new InputError(`The patch would pass ${kilobytes(MAX_TEXT_BYTES)}. Make a smaller change.`);
}

/** A leading a/ or b/ is git's mark, unless the file is found only in a folder of that name. */
function nameInDiff(project: Project, path: string): string {
  const [asGiven, bare] = [project.nameOf(path), project.nameOf(path.replace(/^[ab]\//, ''))];
  const isFolder = asGiven === path && project.original(bare) === undefined && project.original(asGiven) !== undefined;
  return isFolder ? asGiven : bare;
}

function contentOf(project: Project, edits: Edits, name: string): string | undefined {
  return edits.has(name) ? (edits.get(name) ?? undefined) : project.original(name);
}

function withCappedEvidence({ status, evidence }: Verification): Verification {
  return { status, evidence: capEvidence(evidence) };
}
