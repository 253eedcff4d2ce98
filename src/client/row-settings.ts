import type { RowOrder } from '../core/job/batch.js';
import type { RunSpec } from '../core/settings/settings.js';
import { testsSchema } from '../core/settings/tests.js';
import { validate } from '../core/settings/validate.js';
import { fillTemplate } from '../core/text/template.js';
import { hasText, type Row } from '../files/table/table.js';
import type { Layout } from '../store/manifest.js';

/** The settings that a row's cells fill. */
export function ownSettings({ template, columns }: Layout, cells: Row['cells']): RowOrder['own'] {
  const filled = Object.entries(columns).filter(([, column]) => hasText(cells[column] ?? ''));
  return {
    task: fillTemplate(template, cells).trim(),
    ...Object.fromEntries(filled.map(([setting, column]) => [setting, settingIn(setting, cells[column] ?? '')])),
  };
}

/** Outside a comparison a column named "tests" may hold anything, so what does not read as tests is ignored. */
function settingIn(setting: string, cell: string): unknown {
  try {
    return setting === 'tests' ? testsIn(cell) : cell;
  } catch {
    return undefined;
  }
}

export function testsIn(cell: string): RunSpec['tests'] {
  return validate(testsSchema, JSON.parse(cell), 'its tests');
}
