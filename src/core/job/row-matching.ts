import type { RowIdentity } from './batch.js';

export type InputRow = Pick<RowIdentity, 'row' | 'id' | 'hash' | 'sections'>;

export type KnownRow = InputRow & { key: number };

export interface RowMatch extends KnownRow {
  /** It is a known row whose content differs. */
  changed: boolean;
}

/** `former` has the rows as an earlier release hashed them. That form is used wherever the batch knows its hash. */
export function asKnown(
  known: readonly KnownRow[],
  rows: readonly InputRow[],
  former: readonly InputRow[] = [],
): InputRow[] {
  const hashes = new Set(known.map(({ hash }) => hash));
  return rows.map((row, index) => {
    const before = former[index];
    return before && hashes.has(before.hash) ? before : row;
  });
}

/**
 * Tells which known row each row of an input is, and gives the others new keys.
 * Rows with ids go by those. The rest go by content, wherever they have moved; and one that matches nothing is a
 * changed row if it stands where an unmatched known row stood, counting from the last match before it.
 */
export function matchRows(known: readonly KnownRow[], rows: readonly InputRow[]): RowMatch[] {
  const nameOf = ({ id, hash }: InputRow): string => (id === undefined ? `#${hash}` : `=${id}`);
  const byName = new Map<string, KnownRow[]>();
  for (const one of known) {
    const namesakes = byName.get(nameOf(one)) ?? [];
    // A row that was run afresh after a change is known twice under its id, and the later one counts.
    if (one.id === undefined) namesakes.push(one);
    else namesakes.unshift(one);
    byName.set(nameOf(one), namesakes);
  }
  const exact = rows.map((row) => byName.get(nameOf(row))?.shift());
  const unmatched = new Map(
    [...byName.values()]
      .flat()
      .filter(({ id }) => id === undefined)
      .map((one) => [one.row, one]),
  );

  const keys = new Set(known.map(({ key }) => key));
  let spareKey = known.reduce((highest, { key }) => Math.max(highest, key), rows.length);
  let shift = 0;
  return rows.map((row, index) => {
    const match = exact[index] ?? (row.id === undefined ? unmatched.get(row.row - shift) : undefined);
    if (!match) return { ...row, key: keys.has(row.row) ? ++spareKey : row.row, changed: false };
    if (exact[index]) shift = row.row - match.row;
    else unmatched.delete(match.row);
    return { ...row, key: match.key, changed: match.hash !== row.hash };
  });
}
