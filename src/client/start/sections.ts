import { sectionChecks } from '../../core/checks/shares.js';
import { fieldError } from '../../core/errors.js';
import { byteLength, kilobytes, MAX_TEXT_BYTES } from '../../core/limits.js';
import { splitSections } from '../../core/markdown/sections.js';
import { type RunSpec, settingOf } from '../../core/settings/settings.js';
import type { SectionSettings } from '../../store/section-plans.js';

/** What each section's run has in place of its document's settings. */
export function sectionsOf(spec: RunSpec): SectionSettings[] {
  const sections = splitSections(spec.draft ?? '', settingOf(spec, 'sectionSize'));
  const checks = sectionChecks(spec.checks, sections);
  return sections.map(({ text, line, ...place }, index) => {
    if (byteLength(text) > MAX_TEXT_BYTES) {
      throw fieldError(
        ['draft'],
        `The block at line ${line} of the draft is ${kilobytes(byteLength(text))}, past the limit of ${kilobytes(MAX_TEXT_BYTES)} for a section. Break it up with empty lines.`,
      );
    }
    return { draft: text, checks: checks[index] ?? {}, section: { ...place, documentChecks: spec.checks } };
  });
}
