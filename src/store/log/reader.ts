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
  /** The ids of each value's lines, the latest first. */
  private readonly ids: Record<Label['kind'], Map<number, string[]>> = {
    spec: new Map(),
    checkpoint: new Map(),
    call: new Map(),
  };

  constructor(private readonly entries: Entry[]) {
    for (const entry of entries.filter(isPacked)) {
      const ids = this.ids[entry.kind];
      ids?.set(entry.number, [entry.id, ...(ids.get(entry.number) ?? [])]);
      this.byId.set(entry.id, entry);
    }
  }

  /** In the order in which each was first written. */
  numbers(kind: Label['kind']): number[] {
    return [...this.ids[kind].keys()];
  }

  /** The latest that can be read, or null. */
  value<Value>(kind: Label['kind'], number: number): Value | null {
    for (const id of this.ids[kind].get(number) ?? []) {
      const value = unpack<Value>(id, (source) => this.body(source));
      if (value) return value;
    }
    return null;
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

// A record is put together from several readings of one log.
const lastLog = new LastRead<Log>();

export function readLog(folder: string): Log {
  const path = logPath(folder);
  return lastLog.of(path, () => new Log(linesAfter<Entry>(path, 0).lines));
}
