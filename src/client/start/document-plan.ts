import { fingerprintOf } from '../../core/job/ids.js';
import { hash } from '../../core/random.js';
import { budgetOf } from '../../core/settings/settings.js';
import { excerpt } from '../../core/text/quoting.js';
import type { Setup } from '../setup.js';
import type { BatchPlan } from './batch-plan.js';
import { planDraft } from './drafts.js';
import type { Prepared } from './prepare.js';

const COLUMNS = ['task', 'draft'];

/** A run that is refined by section is a batch of one row. */
export async function planDocument(setup: Setup, id: string, prepared: Prepared): Promise<BatchPlan> {
  const { task, draft = '', ...spec } = prepared.spec;
  const sections = (await planDraft(setup, prepared.spec)) ?? [];
  return {
    id,
    name: excerpt(task, 80),
    table: {
      layout: { template: '{{task}}', columns: { draft: 'draft' } },
      columns: COLUMNS,
      headers: COLUMNS,
      rows: [{ row: 1, place: 'the draft', cells: { task, draft } }],
      skipped: [],
    },
    rows: [{ row: 1, hash: hash(draft), sections: sections.length }],
    spec,
    settings: [],
    sections: [sections],
    bySection: 'document',
    commands: prepared.commands,
    sampleSpec: prepared.spec,
    budget: budgetOf(spec),
    fingerprint: fingerprintOf(prepared.request),
    warnings: prepared.warnings,
    tags: prepared.tags,
  };
}
