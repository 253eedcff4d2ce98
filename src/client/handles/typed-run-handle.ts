import type { z } from 'zod';
import type { RunHeader } from '../../core/job/record.js';
import { type TypedResult, typedResult } from '../../core/job/typed-result.js';
import type { Session } from '../session.js';
import type { Waiting } from './job.js';
import { RunHandle } from './run-handle.js';

/** A run that was started with a zod schema. */
export class TypedRunHandle<Value> extends RunHandle {
  /** @internal */
  constructor(
    session: Session,
    id: string,
    private readonly schema: z.ZodType<Value>,
  ) {
    super(session, id);
  }

  override async current(): Promise<TypedResult<Value>> {
    return typedResult(await super.current(), this.schema);
  }

  override result(waiting?: Waiting<RunHeader>): Promise<TypedResult<Value>> {
    return super.result(waiting) as Promise<TypedResult<Value>>;
  }

  protected override stored(): TypedResult<Value> {
    return typedResult(super.stored(), this.schema);
  }
}
