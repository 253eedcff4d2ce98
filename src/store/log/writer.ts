import { open } from 'node:fs/promises';
import { type Entry, isPacked, type Label, logPath, type SentCall, type UnbilledCall } from './entries.js';
import { appendLine, linesAfter } from './lines.js';
import { bodyOf, pack, type TextName } from './packing.js';
import { TextIndex } from './text-index.js';

/** The characters that a process remembers of all the logs that it writes. */
const MOST_REMEMBERED = 32_000_000;
/** About nine passes of a tournament. An older text that is quoted again is stored again. */
const ENTRIES_RECALLED = 64;

/** The texts of a log, up to this process's last line in it. */
interface Memory {
  texts: TextIndex<TextName>;
  lastId: string;
  /** That line is at this byte or after it. */
  offset: number;
}

/** By path, the latest written last. */
const memories = new Map<string, Memory>();
let remembered = 0;

export function appendValue(folder: string, label: Label, value: object): void {
  const path = logPath(folder);
  // If the write fails nothing is remembered, so no later line quotes one that is not there.
  const { texts, offset } = caughtUp(path, forget(path));
  const packed = pack(value, texts);
  appendLine(path, { ...label, ...packed } satisfies Entry);
  memories.set(path, { texts, offset, lastId: packed.id });
  remembered += texts.size;
  for (const oldest of memories.keys()) {
    if (remembered <= MOST_REMEMBERED) break;
    forget(oldest);
  }
}

export function appendSent(folder: string, line: SentCall | UnbilledCall): void {
  appendLine(logPath(folder), { kind: 'sent', ...line } satisfies Entry);
}

/** Waits until all the log's lines are on the disk. */
export async function syncLog(folder: string): Promise<void> {
  const file = await open(logPath(folder), 'r+');
  await file.datasync().finally(() => file.close());
}

/** Forgets a log's texts. The next write reads them from the file. */
export function closeLog(folder: string): void {
  forget(logPath(folder));
}

function forget(path: string): Memory | undefined {
  const memory = memories.get(path);
  memories.delete(path);
  remembered -= memory?.texts.size ?? 0;
  return memory;
}

/** Takes in what other processes have appended. */
function caughtUp(path: string, memory?: Memory): Omit<Memory, 'lastId'> {
  const { lines, end } = linesAfter<Entry>(path, memory?.offset ?? 0);
  const entries = lines.filter(isPacked);
  // The job has been pruned, and its id used again.
  if (memory && !entries.some(({ id }) => id === memory.lastId)) return caughtUp(path);
  const texts = memory?.texts ?? new TextIndex<TextName>();
  for (const entry of entries.filter(({ id }) => id !== memory?.lastId).slice(-ENTRIES_RECALLED))
    for (const [index, text] of bodyOf(entry)?.texts.entries() ?? []) texts.add([entry.id, index], text);
  return { texts, offset: end };
}
