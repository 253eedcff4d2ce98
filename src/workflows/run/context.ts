import { givenOf } from '../../core/checks/given.js';
import type { CheckFailure } from '../../core/checks/schema.js';
import type { CheckRequest } from '../../core/job/activities.js';
import { hash, seededRandom, shuffled } from '../../core/random.js';
import { assertIsQuestion } from '../../strategies/misuse.js';
import type { Context, Question } from '../../strategies/strategy.js';
import { type Tool, toolMethods, type UseTool } from '../../strategies/tools.js';
import type { Asker } from './asker.js';
import { RunFailure } from './endings.js';
import type { Journal } from './journal.js';
import { noteRevision } from './outcome.js';
import type { RunState } from './state.js';
import type { ToolRunner } from './tool-runner.js';

/** The run's services, as a strategy sees them during one pass. */
export function contextOf(run: RunState, journal: Journal, tools: ToolRunner, asker: Asker): Context {
  const { spec, progress } = run;
  const pass = progress.next;
  const taskHash = hash(spec.task);
  let keptOutput: (() => unknown) | undefined;
  const ask = (question: Question, onFailure: 'park' | 'null'): Promise<unknown> => {
    assertIsQuestion(question);
    const answer = asker.ask(question, onFailure);
    if (!keptOutput) return answer;
    return answer.finally(() => {
      progress.output = keptOutput?.();
    });
  };
  const useTool: UseTool = <Args extends unknown[], Result>(
    tool: Tool<Args, Result>,
    args: Args,
    label = tool.name,
  ) => {
    type Run = (...args: Args) => Promise<Result>;
    if (!run.registry.provides(tool as Tool)) {
      throw new RunFailure(`The strategy uses the tool ${tool.name}, but does not list it. Add it to its \`tools\`.`);
    }
    const inline = run.legacy?.inlineTool(tool as Tool) as Run | undefined;
    if (inline) return Promise.resolve(inline(...args));
    return tools.use<Result>(tool.activityFor?.(...args) ?? tool.name, `pass ${pass} · ${label}`, args);
  };
  return {
    spec,
    pass,
    ask: ((question: Question) => ask(question, 'park')) as Context['ask'],
    tryAsk: ((question: Question) => ask(question, 'null')) as Context['tryAsk'],
    tokenReserves: (question) => asker.tokenReserves(question),
    ...toolMethods(useTool),
    async check(text, name) {
      const { claims, ...checks } = spec.checks;
      if (Object.keys(checks).length === 0) return [];
      const request: CheckRequest = { text, checks, given: givenOf(spec, progress.guidance) };
      const checking = tools.use<CheckFailure[]>('checkDraft', `pass ${pass} · checks of ${name}`, [request]);
      // On a branch, because a further step in the chain could change the order of an open run's commands.
      checking.then(
        (failures) => noteRevision(run, text, failures),
        () => {},
      );
      return checking;
    },
    shuffle: (items, purpose) => shuffled(items, seededRandom(spec.seed, taskHash, pass, purpose)),
    keep(draft) {
      const rescues = draft.failures.length === 0 && (progress.best?.failures.length ?? 0) > 0;
      if (pass === 0 || rescues) progress.best = draft;
    },
    keepOutput(output) {
      keptOutput = output;
      progress.output = output();
    },
    warn: (warning) => journal.warn(warning),
    guidanceCount: () => progress.guidance.length,
    usage: () => progress.account.usage,
  };
}
