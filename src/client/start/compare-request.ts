import { fieldError } from '../../core/errors.js';
import type { Arm } from '../../core/settings/arms.js';
import type { Settings } from '../../core/settings/settings.js';
import { namesIn } from '../../core/text/row-template.js';
import { COMPARE } from '../../strategies/compare/compare.js';
import type { BatchRequest } from './batch-plan.js';
import { fillableIn } from './settings-template.js';

/** It needs `strategies` or `arms`, here or in the config. With `arms`, `strategy` is that of an arm that names none. */
export interface CompareRequest extends Omit<BatchRequest, 'strategy' | 'strategies' | 'arms'> {
  strategies?: string[];
  arms?: Settings['arms'];
  strategy?: string;
}

export function asBatch(request: CompareRequest, configured: Settings): BatchRequest {
  const { input, answer, tests, ...shown } = request;
  const secret = namesIn(fillableIn(shown)).find((name) => /^(answer|tests)_?\??$/.test(name));
  if (secret) {
    throw fieldError(
      ['template'],
      `The template would show {{${secret}}} to the models. Take it out, or rename the column if it scores nothing.`,
    );
  }
  if (request.arms && request.strategies)
    throw fieldError(
      ['strategies'],
      'Both arms and strategies are given. Leave the strategies out, and name one in each arm.',
    );
  const arms = request.strategies ? undefined : (request.arms ?? configured.arms);
  return {
    ...request,
    ...(arms && { arms: completed(arms, request.strategy ?? configured.strategy) }),
    strategy: COMPARE,
  };
}

function completed(arms: Record<string, Arm>, strategy: string | undefined): Record<string, Arm> {
  const entries = Object.entries(arms).map(([name, arm]) => {
    const [column] = namesIn(fillableIn({ ...arm }));
    if (column)
      throw fieldError(
        ['arms', name],
        `The arm "${name}" holds {{${column}}}, but no column fills an arm. Put it in the template.`,
      );
    return [name, strategy === undefined ? arm : { strategy, ...arm }];
  });
  return Object.fromEntries(entries);
}
