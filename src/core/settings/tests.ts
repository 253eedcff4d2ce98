import { z } from 'zod';
import { name } from './values.js';

// YAML reads a bare 5 as a number.
const stream = z.union([z.string(), z.number()]);

export const caseSchema = z.strictObject({
  stdin: stream.optional().describe('What the program reads. Default: nothing.'),
  stdout: stream.describe('What it must print. White space at the ends of lines does not count.'),
});

export type TestCase = z.infer<typeof caseSchema>;

// Not a pattern, since a setting with one takes no free text from a table's cell.
const code = z.string().refine((text) => text.trim() !== '', 'It is empty. Give test code.');

const suite = z.union([z.array(caseSchema).max(200), code], {
  // Zod says only "Invalid input" of a union, which would hide the case that is at fault.
  error({ errors }) {
    const inCase = errors?.flat().find(({ path }) => path.length > 0);
    const place = inCase ? `Case ${Number(inCase.path[0]) + 1} is not valid. ` : '';
    return `${place}Give test code as one text, or a list of cases such as {"stdin": "2", "stdout": "4"}.`;
  },
});

export const testsSchema = z
  .strictObject({
    visible: suite.describe(
      'Cases, or code that runs after the program. The model sees them, with how its program fared.',
    ),
    hidden: suite.describe('Cases or code that reach no prompt and choose no attempt. They measure overfitting.'),
    tolerance: z
      .number()
      .min(0)
      .lt(1)
      .describe(
        'How far a printed float may be from that of a case: absolutely, or relatively above 1. Default: the text must match.',
      ),
    command: name.describe('A command, declared on the worker, that must exit with 0. Its output is visible.'),
  })
  .partial();

/** The languages whose programs can be run on cases and test code, each with the verifier that runs them. */
export const CASE_RUNNERS = new Map([
  ['python', 'python_interpreter'],
  ['javascript', 'javascript'],
]);
