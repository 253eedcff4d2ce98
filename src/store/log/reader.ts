import { LastRead } from '../../files/last-read.js';
import {
  type CallLabel,
  type Entry,
  isPacked,
  type Label,
  logPath,
  type PackedEntry,
  type SentCall,
} from './entries.js';
import { linesAfter } from './lines.js';
import { type Body, bodyOf, unpack } from './packing.js';

/** A job's log as it was at one moment. A value is unpacked only when it is asked for. */
export class Log {
  private readonly byId = new Map<string, PackedEntry>();
  private readonly bodies = new Map<string, Body | null>();
  /** The id of each value's latest line. */
  private readonly ids: Record<Label['kind'], Map<number, string>> = {
    spec: new Map(),
    checkpoint: new Map(),
    call: new Map(),
  };

  constructor(private readonly entries: Entry[]) {
    for (const entry of entries.filter(isPacked)) {
      this.ids[entry.kind]?.set(entry.number, entry.id);
      this.byId.set(entry.id, entry);
    }
  }

  /** In the order in which each was first written. */
  numbers(kind: Label['kind']): number[] {
    return [...this.ids[kind].keys()];
  }

  has(kind: Label['kind'], number: number): boolean {
    return this.ids[kind].has(number);
  }

  /** Null if there is none, or the latest is damaged. An earlier one may differ, so it never stands in. */
  value<Value>(kind: Label['kind'], number: number): Value | null {
    const id = this.ids[kind].get(number);
    return id ? unpack<Value>(id, (source) => this.body(source)) : null;
  }

  /** What the line of each answered call says without being unpacked. */
  callLabels(): CallLabel[] {
    return this.entries.filter((entry) => entry.kind === 'call');
  }

  /** By number, the calls that a provider may have billed. */
  sent(): Map<number, SentCall> {
    const byNumber = new Map<number, SentCall>();
    for (const entry of this.entries) {
      if (entry.kind !== 'sent') continue;
      const { kind, ...line } = entry;
      if ('unbilled' in line) byNumber.delete(line.number);
      else byNumber.set(line.number, line);
    }
    return byNumber;
  }

  private body(id: string): Body | null {
    const entry = this.byId.get(id);
    if (entry && !this.bodies.has(id)) this.bodies.set(id, bodyOf(entry));
    return this.bodies.get(id) ?? null;
  }
}

/** A packed line that was written to its end, unlike a torn one. */
const WHOLE_LINE = /^\{"kind":"(spec|checkpoint|call)","number":(\d+),.*"\}$/s;

/** Stands for a line that is no longer JSON, so that the value which it replaced does not count again. */
function damagedEntry(text: string): Entry | undefined {
  const [, kind, number] = WHOLE_LINE.exec(text) ?? [];
  return kind ? ({ kind, number: Number(number), id: '', data: '' } as PackedEntry) : undefined;
}

// A record is put together from several readings of one log.
const lastLog = new LastRead<Log>();

export function readLog(folder: string): Log {
  const path = logPath(folder);
  return lastLog.of(path, () => new Log(linesAfter<Entry>(path, 0, damagedEntry).lines));
}
