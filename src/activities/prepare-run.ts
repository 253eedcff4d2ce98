import { ApplicationFailure, activityInfo, getClient } from '@temporalio/activity';
import { type PrepareContext, prepareRequest } from '../config/prepare.js';
import { InputError } from '../core/errors.js';
import type { PreparedRun } from '../core/job/activities.js';
import { checkedId, fingerprintOf } from '../core/job/ids.js';
import { newRunHeader } from '../core/job/record.js';
import { searchAttributesOf } from '../core/job/search-attributes.js';
import type { RunRequest } from '../core/settings/settings.js';
import { withoutFlags } from '../core/wording.js';
import { isSearchable } from '../temporal/search-attributes.js';

/** Does for a team's workflow what a client does before it starts a run. */
export async function prepareRun(given: RunRequest, id: string, context: PrepareContext): Promise<PreparedRun> {
  try {
    const { request, spec, warnings, tags } = await prepareRequest(given ?? {}, context);
    if (spec.bySection)
      throw new InputError('Only a client can refine by section. Start this run with Autoreason.start.');
    const identity = {
      id: checkedId(id),
      taskQueue: activityInfo().taskQueue,
      fingerprint: fingerprintOf(request),
      tags,
    };
    const header = { ...newRunHeader(spec, identity), warnings };
    return {
      spec,
      header,
      searchAttributes: (await isSearchable(getClient())) ? searchAttributesOf(header, spec) : [],
    };
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    const { message, name, code, issues } = error;
    throw ApplicationFailure.nonRetryable(withoutFlags(message), name, { code, issues });
  }
}
