import type { ProjectAction, ProjectOutcome } from '../../core/job/activities.js';
import { newTrace, type Trace } from '../../core/job/trace.js';
import type { RunSpec } from '../../core/settings/settings.js';
import { quoted } from '../../core/text/quoting.js';
import {
  type CheckedHop,
  describeHops,
  detailOf,
  HOP_PHRASES,
  hopOf,
  isFull,
  notesOf,
  unreadableHop,
} from '../shared/hops.js';
import { optional, phrase, render } from '../shared/prompting.js';
import type { Context, Step, Strategy } from '../strategy.js';
import { actOnProject, defineTool } from '../tools.js';
import { actionOf } from './actions.js';

interface State {
  files: string;
  /** What the tests said before any edit. */
  failure: string;
  hops: CheckedHop[];
  /** The edits so far, as a patch on the snapshot. */
  patch: string;
  /** A patch with which the tests pass. It is empty if they need none. */
  solution: string | null;
}

const PROMPTS = {
  debug: `{{task}}

You work on a copy of the project, with no network. Find the cause and mend it there; make no special case of a test. Each reply takes one action, chosen by the word that marks its fenced block:
- read: the paths of files to read, one on each line. Add :FROM-TO for a range of lines.
- python, javascript or sh: code to run in the project's folder, to test a hypothesis. What it writes is thrown away.
- diff: a unified diff of one or more files. To delete a file, give only the lines --- a/PATH and +++ /dev/null. The tests are then run.
- file: a path on the first line, and the file's whole new content below it. The tests are then run.
Protected files cannot be edited. The work ends when an edit makes the tests pass, and in no other way.

{{files}}

{{failure}}

{{hops}}{{patch}}Make the next hop. Repeat none that failed.`,
  'debug.noAction': 'Nothing was run, and the tests still fail. Give a block marked {{kinds}}.',
  ...HOP_PHRASES,
};

const BLOCK_KINDS = ['read', 'python', 'javascript', 'sh', 'diff', 'file'];

const readAction = defineTool('readAction', actionOf);

/** The loop of `reason` on a project. Only the user's tests can accept a patch. */
export const debug: Strategy<State> = {
  name: 'debug',
  output: 'patch',
  settings: {},
  roles: () => ['author'],
  needs: () => ({ sandbox: true, project: true }),
  tools: [readAction],
  maxPasses: 12,
  reasks: 2,
  prompts: PROMPTS,
  passes: () => ({ least: 0, likely: 4 }),

  async start(context) {
    context.keepOutput(() => traceFor(context, { hops: [], solution: null }));
    const { status, evidence: failure, warning } = await act(context, { type: 'test' }, '');
    if (warning) context.warn({ code: 'sandbox-limit', message: warning });
    const { evidence: files } = await act(context, { type: 'list' }, '');
    const passesAlready = status === 'SUCCESS';
    return {
      ...stepOf(context, { files, failure, hops: [], patch: '', solution: passesAlready ? '' : null }),
      summary: { outcome: passesAlready ? 'the tests pass already' : 'the tests fail' },
      detail: notesOf({ Files: files, Tests: failure }),
      stop: passesAlready ? 'already-passing' : undefined,
    };
  },

  async pass(context, before) {
    context.keepOutput(() => traceFor(context, before));
    const prompt = render(context.spec, 'debug', {
      files: quoted('files', before.files),
      failure: quoted('tests_at_the_start', before.failure),
      hops: describeHops(before.hops),
      patch: optional('edits_so_far', before.patch),
    });
    const form = { name: 'step' as const, languages: BLOCK_KINDS };
    const step = await context.tryAsk({ role: 'author', step: 'hypothesis', prompt, form });
    const action =
      step?.block && (await context.useTool(readAction, [step.block, step.hypothesis], 'action of the reply'));
    const { patch, ...verdict } = action ? await act(context, action, before.patch) : noAction(context.spec, before);

    const hop = step ? hopOf(context.spec, step, verdict) : unreadableHop(context.spec);
    const isFixed = hop.status === 'SUCCESS' && (action?.type === 'diff' || action?.type === 'file');
    const state = { ...before, hops: [...before.hops, hop], patch, solution: isFixed ? patch : before.solution };
    return {
      ...stepOf(context, state),
      summary: { outcome: hop.status },
      detail: detailOf(hop, { 'Edits so far': patch }),
      stop: isFixed ? 'verified' : isFull(state.hops) ? 'trace-full' : undefined,
    };
  },
};

function act(context: Context, action: ProjectAction, patch: string): Promise<ProjectOutcome> {
  return context.useTool(actOnProject, [action, patch], action.type);
}

function noAction(spec: RunSpec, { patch }: State): ProjectOutcome {
  return { status: 'INCONCLUSIVE', evidence: phrase(spec, 'debug.noAction', { kinds: BLOCK_KINDS.join(', ') }), patch };
}

function traceFor(context: Context, { hops, solution }: Pick<State, 'hops' | 'solution'>): Trace {
  return newTrace(context.spec.task, hops, solution ? `${solution}\n` : null, context.usage());
}

function stepOf(context: Context, state: State): Step<State> {
  const best = state.solution === null ? null : { text: state.solution, failures: [] };
  return { state, best, output: traceFor(context, state) };
}
