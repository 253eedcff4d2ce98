import { parse, resolve } from 'node:path';
import type { Command } from '../../config/commands.js';
import { presetOf, withDefaults } from '../../config/presets.js';
import { guardsDocument } from '../../core/checks/damage.js';
import { InputError } from '../../core/errors.js';
import { type BatchHeader, type BatchSpec, withoutBudget } from '../../core/job/batch.js';
import { checkedId, fingerprintOf, slug } from '../../core/job/ids.js';
import type { InputRow } from '../../core/job/row-matching.js';
import type { Tags } from '../../core/job/tags.js';
import type { Warning } from '../../core/job/warnings.js';
import { hash } from '../../core/random.js';
import type { Budget } from '../../core/settings/budget.js';
import { budgetOf, type RunSpec, type Settings } from '../../core/settings/settings.js';
import { isOneSlot, namesIn } from '../../core/text/row-template.js';
import { holdsOutput } from '../../files/output/journal.js';
import { OutputFolder } from '../../files/output/output-folder.js';
import { assertRowOutput, outputKind } from '../../files/output/rows.js';
import type { SectionSettings } from '../../store/section-plans.js';
import { RunStore } from '../../store/store.js';
import { runsTests } from '../../strategies/choose.js';
import { ownSettings } from '../row-settings.js';
import type { Setup } from '../setup.js';
import { type BatchSource, type BatchTable, identifyRows, readInput, withoutAnswerSetting } from './batch-input.js';
import { planDrafts, warnOfOtherMarkup } from './drafts.js';
import { freezeRows, type RowSettings } from './freeze-rows.js';
import { assertOptions, type StartOptions } from './options.js';
import { assertNoCellInCommands, fillableIn, SettingsTemplate, type Templated } from './settings-template.js';

/** The budget holds for the batch as a whole; every other setting for each row, and may hold `{{column}}`. */
export interface BatchRequest extends Templated<Settings>, BatchSource {
  /** A document, or one `{{column}}` alone. */
  reference?: string;
}

export interface BatchPlan {
  /** The one that was given, or else one that the same input and settings give again. */
  id: string;
  name: string;
  /** The input's absolute path, if it is a file or a folder. */
  path?: string;
  table: BatchTable;
  rows: InputRow[];
  /** The rows as release 1.0 knew them, with the column `answer` in their hashes. Absent if there is no difference. */
  formerRows?: InputRow[];
  spec: BatchSpec;
  /** One for each row, or none if no setting takes from a column. */
  settings: RowSettings[];
  /** Each row's, or none if the batch is not refined by section. */
  sections: SectionSettings[][];
  bySection?: BatchHeader['bySection'];
  /** The preset's, for the job's own worker. */
  commands: Record<string, Command>;
  /** With the first row's settings and the other rows' models as fallbacks, to tell what a worker must have. */
  sampleSpec: RunSpec;
  budget: Budget;
  fingerprint: Record<string, number>;
  warnings: Warning[];
  tags?: Tags;
}

/** Checks the options, and reads and checks the whole input. It starts nothing. */
export async function planBatch(
  setup: Setup,
  request: BatchRequest,
  options: StartOptions & { out?: string } = {},
): Promise<BatchPlan> {
  const {
    input,
    template,
    draftColumn,
    answerColumn,
    sheet,
    delimiter,
    encoding,
    recursive,
    include,
    exclude,
    ...given
  } = request;
  assertOptions(options, given, 'The batch');
  const path = typeof input === 'string' ? resolve(input) : undefined;
  if (options.out !== undefined) assertRowOutput(options.out, [path]);
  const configured = (await setup.config()).settings;
  const preset = presetOf(isOneSlot(given.preset ?? '') ? {} : { preset: given.preset }, configured).request;
  const registry = await setup.registry();
  const named = given.strategy ?? preset.strategy ?? configured.strategy ?? '';
  const table = await readInput(
    {
      input,
      template,
      draftColumn,
      answerColumn,
      sheet,
      delimiter,
      encoding,
      recursive,
      include,
      exclude,
      out: options.out && resolve(options.out),
      isOutput: (folder) => holdsOutput(setup.home, folder),
    },
    {
      inSettings: namesIn(fillableIn(given)),
      presetTask: preset.task,
      marksAnswers: registry.outputOf(named) === 'answer',
    },
    setup.log,
  );
  if (path && options.out !== undefined && outputKind(options.out) === 'folder') {
    const names = table.rows.flatMap(({ source }) => source?.path ?? []);
    new OutputFolder(setup.home, options.out).assertMirrors(path, names);
  }
  for (const line of table.skipped) setup.log(`Left out: ${line}`);
  // Any task will do to resolve the shared settings. The template is what says whether the tasks are bounded.
  const first = ownSettings(table.layout, table.rows[0]?.cells ?? {});
  const settingsTemplate = new SettingsTemplate(given, table, registry);
  const { fixed: settings, slotted, slots } = settingsTemplate;
  assertNoCellInCommands(options.worker?.commands, table.columns);
  const strategy = settings.strategy ?? preset.strategy ?? (configured.tests ? undefined : configured.strategy);
  const takesTests = 'strategy' in slotted || runsTests(registry, strategy);
  const sample = {
    task: first.task.slice(0, 10_000) || 'none',
    ...(first.draft && { draft: first.draft.trim().slice(0, 10_000) }),
    ...(takesTests && !given.tests && first.tests && { tests: first.tests }),
  };
  const prepared = await freezeRows(setup, settingsTemplate, table.rows, sample);
  const withoutSample = <T extends object>(whole: T): Omit<T, 'task'> =>
    Object.fromEntries(Object.entries(whole).filter(([key]) => !Object.hasOwn(sample, key))) as T;
  const spec = withoutSample(prepared.spec);
  if (spec.approval || 'approval' in slotted)
    throw new InputError(
      'A batch does not wait for --approval: each of its rows is open to review anyway. Leave it out, and deliver with "autoreason apply" or "autoreason show --accepted".',
    );
  // What a row's cells give is no part of the batch's identity.
  const asked = slots.length > 0 ? withDefaults(settings, configured) : withoutSample(prepared.request);
  if (guardsDocument(spec.checks)) warnOfOtherMarkup(table, setup.log);
  const sections = await planDrafts(setup, table, spec, prepared.settings);
  const identify = (): InputRow[] => identifyRows(table, spec, prepared.settings, sections, registry);
  const readsAnswer = [spec, ...prepared.settings.map(({ frozen }) => frozen)].some(
    (one) => registry.named(one?.strategy ?? spec.strategy).settings?.answer,
  );
  const formerRows = table.layout.columns.answer && !readsAnswer ? identify() : undefined;
  if (formerRows) table.layout = withoutAnswerSetting(table.layout);
  const rows = identify();
  // A batch that is run again may have other rows, a higher budget and another service tier.
  const { serviceTier, finishBy, tag, ...method } = withoutBudget(asked);
  const fingerprint = fingerprintOf({
    ...method,
    template,
    draftColumn,
    recursive: recursive || undefined,
    rowSettings: slots.length > 0 ? slotted : undefined,
  });
  const name = path ? parse(path).base : 'rows';
  const idOf = (content: InputRow[]): string => {
    const identity = hash(JSON.stringify([path ?? content, fingerprintOf({ fingerprint })]));
    return `${slug(parse(name).name)}-${identity.toString(36).slice(-6)}`;
  };
  const isFormer = formerRows && !path && new RunStore(setup.home).header(idOf(formerRows));
  return {
    id: checkedId(options.id ?? idOf(isFormer ? formerRows : rows)),
    name,
    path,
    table,
    rows,
    formerRows,
    spec,
    settings: prepared.settings,
    sections,
    bySection: spec.bySection ? 'rows' : undefined,
    commands: prepared.commands,
    sampleSpec: {
      ...prepared.spec,
      ...prepared.settings[0]?.frozen,
      ...(slots.length > 0 && { fallbackModel: prepared.models }),
    },
    budget: budgetOf(asked),
    fingerprint,
    warnings: prepared.warnings,
    tags: prepared.tags,
  };
}
