import { z } from 'zod';
import { name } from './values.js';

// YAML reads a bare 5 as a number.
const stream = z.union([z.string(), z.number()]);

const caseSchema = z.strictObject({
  stdin: stream.optional().describe('What the program reads. Default: nothing.'),
  stdout: stream.describe('What it must print. White space at the ends of lines does not count.'),
});

export type TestCase = z.infer<typeof caseSchema>;

const cases = z.array(caseSchema).max(200);

export const testsSchema = z
  .strictObject({
    visible: cases.describe('Cases that the model sees, with how its program fared.'),
    hidden: cases.describe('Cases that reach no prompt and choose no attempt. They measure overfitting.'),
    command: name.describe('A command, declared on the worker, that must exit with 0. Its output is visible.'),
  })
  .partial();

/** The languages whose programs can be run on cases, each with the verifier that runs them. */
export const CASE_RUNNERS = new Map([
  ['python', 'python_interpreter'],
  ['javascript', 'javascript'],
]);
