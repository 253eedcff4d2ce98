import { z } from 'zod';
import { count, name, text } from './values.js';

const issueSchema = z.object({ criterion: z.string(), quote: z.string(), fix: z.string() });

export const feedbackSchema = z.object({ scores: z.record(z.string(), count(1, 5)), issues: z.array(issueSchema) });

export type Feedback = z.infer<typeof feedbackSchema>;

export const rubricSchema = z
  .record(name, text)
  .refine((rubric) => Object.keys(rubric).length > 0, 'it has no criteria. Name at least one.');

export const examplesSchema = z
  .strictObject({
    draft: z.array(z.strictObject({ task: text, draft: text })),
    feedback: z.array(z.strictObject({ draft: text, feedback: feedbackSchema })),
    refine: z.array(z.strictObject({ draft: text, issues: z.array(issueSchema), revision: text })),
  })
  .partial();
