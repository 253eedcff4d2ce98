import { InputError } from '../../core/errors.js';
import { templateColumns } from '../../core/text/template.js';
import { COMPARE } from '../../strategies/compare/compare.js';
import type { BatchRequest } from './batch-plan.js';

export interface CompareRequest extends Omit<BatchRequest, 'strategy'> {
  strategies: string[];
}

export function asBatch(request: CompareRequest): BatchRequest {
  const secret = templateColumns(request.template ?? '').find((column) => column === 'answer' || column === 'tests');
  if (secret) {
    throw new InputError(
      `The template would show {{${secret}}} to the models. Take it out, or rename the column if it scores nothing.`,
    );
  }
  return { ...request, strategy: COMPARE };
}
