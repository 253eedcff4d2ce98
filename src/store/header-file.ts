// A header's file gives the format of the job's folder, so that a release which cannot read the folder says so.
import { SetupError } from '../core/errors.js';
import type { Header } from '../core/job/batch.js';
import { FORMAT } from '../core/job/record.js';
import { createJsonFile, readJsonFile, writeJsonFile } from '../files/json-file.js';

export const HEADER_FILE = 'job.json';

/** It has `log.jsonl`. The records in it are still of `FORMAT`, whose next number must be higher than this. */
const STORE_FORMAT = 2;

export function readHeader(path: string): Header | null {
  const header = readJsonFile<Header>(path);
  if (header && header.format > STORE_FORMAT) {
    throw new SetupError(
      `${header.id} was stored in format ${header.format} by a later release. Upgrade autoreason to read it.`,
    );
  }
  return header && { ...header, format: FORMAT };
}

export function writeHeader(path: string, header: Header): Promise<void> {
  return writeJsonFile(path, stamped(header));
}

/** An existing header is kept. */
export async function createHeader(path: string, header: Header): Promise<void> {
  await createJsonFile(path, stamped(header));
}

function stamped(header: Header): object {
  return { ...header, format: Math.max(header.format, STORE_FORMAT) };
}
