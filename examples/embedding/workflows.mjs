// A team's own workflows. They add a strategy, and call a refinement as a child.
import { workflowInfo } from '@temporalio/workflow';
import { createRunWorkflow, refine, stopSignal } from 'autoreason/workflows';

/** Asks for a shorter text until the model can cut no more. */
export const tighten = {
  name: 'tighten',
  roles: () => ['author'],
  maxPasses: 4,

  async start({ spec, check }) {
    const draft = { text: spec.draft, failures: await check(spec.draft, 'draft') };
    return { state: draft, best: draft };
  },

  async pass({ spec, ask, check }, draft) {
    const prompt = `${spec.task}\n\nSay this in fewer words:\n\n${draft.text}`;
    const { text } = await ask({ role: 'author', prompt, form: { name: 'document' }, asLongAs: draft.text });
    const shorter = { text, failures: await check(text, 'shorter draft') };
    if (text.length >= draft.text.length || shorter.failures.length > 0) {
      return { state: draft, best: draft, stop: 'unchanged' };
    }
    return { state: shorter, best: shorter };
  },
};

export const autoreasonRun = createRunWorkflow({ strategies: [tighten] });

export async function publishReleaseNote(draft) {
  const result = await refine(
    { task: 'Edit this release note.', draft, strategy: 'tighten', maxCalls: 10 },
    { id: `${workflowInfo().workflowId}-edit`, onPark: (_, run) => run.signal(stopSignal) },
  );
  return { note: result.succeeded ? result.text : draft, calls: result.usage.calls };
}
