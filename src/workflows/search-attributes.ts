import { upsertSearchAttributes, workflowInfo } from '@temporalio/workflow';
import type { JobHeader } from '../core/job/record.js';
import { SEARCH_KEYS, searchAttributesOf } from '../core/job/search-attributes.js';
import type { Models } from '../core/settings/models.js';

/** Whoever starts a workflow gives it the attributes, and only if the cluster knows them. */
export function hasSearchAttributes(): boolean {
  return workflowInfo().typedSearchAttributes.get(SEARCH_KEYS.status) !== undefined;
}

/** Brings the two attributes that can change up to date. Not for an execution that a worker of release 1.0 began. */
export function updateSearchAttributes({ status, strategy }: JobHeader, models: Models): void {
  if (!hasSearchAttributes()) return;
  const current = workflowInfo().typedSearchAttributes;
  const changed = searchAttributesOf({ status, strategy }, models).filter(
    ({ key, value }) => current.get(key) !== value,
  );
  if (changed.length > 0) upsertSearchAttributes(changed);
}
