import { Ajv, type CodeOptions, type ErrorObject, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { fieldError, messageOf } from '../errors.js';
import { firstMatch, type PatternRunner } from './patterns.js';
import type { CheckFailure } from './schema.js';

type Schema = Record<string, unknown>;

const MAX_FAILURES = 20;

/** Compiling takes milliseconds, and all rows of a batch share one schema. */
let latest: { source: string; run: PatternRunner; validate: ValidateFunction } | undefined;

export function assertValidSchema(schema: Schema): void {
  compile(schema, firstMatch);
}

/** Compiles the schema, and gives a function that checks a text against it. */
export function schemaCheck(schema: Schema, run: PatternRunner = firstMatch): (text: string) => CheckFailure[] {
  const validate = compile(schema, run);
  return (text) => failuresOf(text, validate);
}

/** The whole text must be JSON, with no code fence, because the result goes to a program as it is. */
function failuresOf(text: string, validate: ValidateFunction): CheckFailure[] {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    const message = `The text is not JSON (${messageOf(error)}). Give JSON alone, with no code fence or comment.`;
    return [{ check: 'jsonSchema', message }];
  }
  if (validate(value)) return [];
  return (validate.errors ?? []).slice(0, MAX_FAILURES).map((error) => ({ check: 'jsonSchema', message: fix(error) }));
}

function fix({ instancePath, message, params }: ErrorObject): string {
  const detail = params.allowedValues ?? params.allowedValue ?? params.additionalProperty;
  const subject = instancePath ? `The value at ${instancePath}` : 'The JSON';
  return `${subject} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}.`;
}

function compile(schema: Schema, run: PatternRunner): ValidateFunction {
  const source = JSON.stringify(schema);
  if (latest?.source === source && latest.run === run) return latest.validate;
  const { $schema, $async: _, ...body } = schema;
  const Dialect = /draft-0/.test(String($schema)) ? Ajv : /2019-09/.test(String($schema)) ? Ajv2019 : Ajv2020;
  try {
    // Strict mode stays on for keywords: a misspelt one would otherwise check nothing.
    const ajv = new Dialect({
      allErrors: true,
      validateFormats: false,
      logger: false,
      code: { regExp: engineOf(run) },
    });
    latest = { source, run, validate: ajv.compile(body) };
    return latest.validate;
  } catch (error) {
    throw fieldError(
      ['checks', 'jsonSchema'],
      `The jsonSchema check is not a valid JSON Schema (${messageOf(error)}). Correct it.`,
    );
  }
}

function engineOf(run: PatternRunner): CodeOptions['regExp'] {
  const engine = (source: string, flags: string): { test(text: string): boolean; toString(): string } => {
    const pattern = new RegExp(source, flags);
    // Ajv tells its patterns apart by `toString`.
    return { test: (text) => run('jsonSchema', pattern, text) !== undefined, toString: () => String(pattern) };
  };
  return Object.assign(engine, { code: 'new RegExp' });
}
