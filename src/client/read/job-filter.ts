import { z } from 'zod';
import type { Header } from '../../core/job/batch.js';
import { STATUSES } from '../../core/job/record.js';
import { tagSchema, tagsOf } from '../../core/job/tags.js';
import { validate } from '../../core/settings/validate.js';
import { parseAge } from '../../core/text/duration.js';

const filterSchema = z
  .strictObject({
    status: z.union([z.enum(STATUSES), z.array(z.enum(STATUSES))], `Choose from ${STATUSES.join(', ')}.`),
    tag: tagSchema,
    since: z.string().refine((text) => parseAge(text) !== null, 'Give a number and a unit, as in 7d or 12h.'),
  })
  .partial();

/** A job must have one of the statuses, all the tags, and have started or changed within `since`, such as `2d`. */
export type JobFilter = z.infer<typeof filterSchema>;

export function matcherOf(filter: JobFilter): (header: Header) => boolean {
  const { status, tag, since } = validate(filterSchema, filter, 'The filter');
  const tags = Object.entries(tagsOf(tag));
  const from = since === undefined ? 0 : Date.now() - (parseAge(since) ?? 0);
  return (header) =>
    (status === undefined || [status].flat().includes(header.status)) &&
    tags.every(([key, value]) => header.tags?.[key] === value) &&
    Date.parse(header.updatedAt) >= from;
}
