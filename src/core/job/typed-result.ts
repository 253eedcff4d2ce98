import { z } from 'zod';
import type { CheckFailure } from '../checks/schema.js';
import { InputError, messageOf } from '../errors.js';
import type { RunRequest } from '../settings/settings.js';
import type { RunResult } from './record.js';

/** A request for JSON. Every draft is checked against the schema, and the result is parsed with it. */
export type TypedRequest<Value> = RunRequest & { schema: z.ZodType<Value> };

/** It has a `value` exactly if it has succeeded. */
export type TypedResult<Value> = RunResult &
  ({ succeeded: true; value: Value } | { succeeded: false; value?: undefined });

/** The request, with its zod schema as a check that a worker can run. */
export function withJsonSchema({ schema, ...request }: TypedRequest<unknown>): RunRequest {
  try {
    const jsonSchema = JSON.parse(JSON.stringify(z.toJSONSchema(schema, { io: 'input' })));
    return { ...request, checks: { ...request.checks, jsonSchema } };
  } catch (error) {
    const message = `JSON Schema cannot express it (${messageOf(error)}). Give a zod 4 schema of JSON's own types.`;
    throw new InputError(`The request: schema: ${message}`, { issues: [{ path: ['schema'], message }] });
  }
}

/** What JSON Schema cannot hold, such as a refinement, is first checked here, and fails the result. */
export function typedResult<Value>(result: RunResult, schema: z.ZodType<Value>): TypedResult<Value> {
  if (!result.succeeded) return { ...result, succeeded: false };
  const failed = (messages: string[]): TypedResult<Value> => {
    const failedChecks = messages.map((message): CheckFailure => ({ check: 'jsonSchema', message }));
    return { ...result, succeeded: false, failedChecks };
  };
  let json: unknown;
  try {
    json = JSON.parse(result.text ?? '');
  } catch (error) {
    return failed([`It is not JSON: ${messageOf(error)}`]);
  }
  let parsed: z.ZodSafeParseResult<Value>;
  try {
    parsed = schema.safeParse(json);
  } catch (error) {
    // The run has been paid for, so its text is not lost to a refinement that throws or is async.
    return failed([`The schema could not check it: ${messageOf(error)}`]);
  }
  if (parsed.success) return { ...result, succeeded: true, value: parsed.data };
  return failed(parsed.error.issues.map(({ path, message }) => `/${path.join('/')}: ${message}`));
}
