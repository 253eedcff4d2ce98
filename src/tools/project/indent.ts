import { literalOpenings } from './literals.js';

/** A line of a hunk, without its sign. `held` is the file's line that it matched; an added line has none. */
export interface PlacedLine {
  sign: string;
  text: string;
  held?: string;
}

/** A line that the hunk and the file share, with its indent in each. */
interface Anchor {
  at: number;
  isRemoved: boolean;
  given: string;
  held: string;
}

const TAB = '\t';
/** Spaces to a level, likeliest first. */
const WIDTHS = [4, 2, 8];

const indentOf = (line: string): string => /^[ \t]*/.exec(line)?.[0] ?? '';
const levelsOf = (indent: string, width: number): number =>
  [...indent].reduce((sum, sign) => sum + (sign === TAB ? width : 1), 0) / width;

/**
 * The hunk's lines, with each added one in the file's own indent. The lines that the hunk shares with the file show how
 * the two differ: by some levels, by the width of a level, or by tabs against spaces. `start` is the hunk's place.
 */
export function reindented(hunk: PlacedLine[], file: string[], start: number): string[] {
  const data = dataLinesOf(hunk, file, start);
  const code = hunk.map((line) => (data.has(line) ? { ...line, text: '' } : line));
  const texts = reindentedCode(code, file);
  return hunk.map((line, at) => (data.has(line) ? line.text : (texts[at] ?? '')));
}

/** The added lines inside strings, where white space is data. A docstring's lines move with the code around them. */
function dataLinesOf(hunk: PlacedLine[], file: string[], start: number): Set<PlacedLine> {
  const kept = hunk.filter(({ sign }) => sign !== '-');
  const stop = start + hunk.filter(({ sign }) => sign !== '+').length;
  const lines = file.slice(0, start).concat(
    kept.map(({ text }) => text),
    file.slice(stop),
  );
  const openings = literalOpenings(lines);
  const isCopied = hunk.every(({ text, held }) => !held?.trim() || indentOf(text) === indentOf(held));
  return new Set(
    kept.filter(({ sign }, at) => {
      const opening = openings.get(start + at);
      if (sign !== '+' || opening === undefined) return false;
      const isDocstring = /^\s*("{3}|'{3})/.test(lines[opening] ?? '') && /:\s*$/.test(lines[opening - 1] ?? '');
      const opener = kept[opening - start];
      // In a string that the file has already, a hunk whose old lines are out has its new ones out too.
      if (opener?.sign !== '+') return isCopied;
      return !isDocstring || (isCopied && opener.text[0] === unitOf(file)?.[0]);
    }),
  );
}

function reindentedCode(hunk: PlacedLine[], file: string[]): string[] {
  const added = hunk.filter(({ sign, text }) => sign === '+' && text.trim());
  const usual = unitOf(file);
  const anchors = anchorsOf(hunk, added, usual?.length ?? 1);
  const isExact = anchors.every(({ given, held }) => given === held);
  const isReindenting = added.some(({ text }) =>
    hunk.some((old) => old.sign === '-' && old.text.trim() === text.trim()),
  );
  const nearby = anchors.flatMap(({ held }) => held[0] ?? []);
  const isFamiliar = (indent: string): boolean => !indent || !usual || [usual[0], ...nearby].includes(indent[0]);
  const unit = (nearby[0] && unitOf(file.filter((line) => !indentOf(line) || line[0] === nearby[0]))) || usual || TAB;
  const width = widthOf(hunk, anchors, unit);

  return hunk.map(({ sign, text }, at) => {
    const given = indentOf(text);
    // A model that copied the indent exactly means the one that it gives.
    if (sign !== '+' || !text.trim() || (isExact && (isReindenting || isFamiliar(given)))) return text;
    const anchor = anchorFor(anchors, at, given);
    if (anchor.given === given) return anchor.held + text.trimStart();
    const step = levelsOf(given, width) - levelsOf(anchor.given, width);
    const levels = Math.max(0, levelsOf(anchor.held, unit === TAB ? width : unit.length) + step);
    return unit.repeat(Math.floor(levels)) + ' '.repeat(Math.round((levels % 1) * width)) + text.trimStart();
  });
}

function anchorsOf(hunk: PlacedLine[], added: PlacedLine[], width: number): Anchor[] {
  const isOnGrid = added.every(({ text }) => Number.isInteger(levelsOf(indentOf(text), width)));
  return hunk.flatMap(({ sign, text, held }, at) => {
    if (!held?.trim()) return [];
    // A context line that lacks its sign has lost one space of its indent in the sign's place.
    const lacksSign = sign === ' ' && isOnGrid && ` ${indentOf(text)}` === indentOf(held);
    return { at, isRemoved: sign === '-', given: indentOf(lacksSign ? held : text), held: indentOf(held) };
  });
}

/** The line to measure from. Models often copy context rightly and misplace the change, so a removed line is best. */
function anchorFor(anchors: Anchor[], at: number, given: string): Pick<Anchor, 'given' | 'held'> {
  const [best = { given: '', held: '' }] = anchors.toSorted(
    (a, b) =>
      Number(b.isRemoved) - Number(a.isRemoved) ||
      Number(b.given === given) - Number(a.given === given) ||
      Math.abs(a.at + 0.5 - at) - Math.abs(b.at + 0.5 - at),
  );
  return best;
}

/** One level of indent: a tab, or the commonest step in spaces. Undefined if no line is indented. */
function unitOf(lines: string[]): string | undefined {
  // The stars of a block comment are aligned, not indented.
  const indents = lines.filter((line) => /^\s*[^\s*]/.test(line)).map(indentOf);
  const count = (sign: string): number => indents.filter((indent) => indent[0] === sign).length;
  if (count(TAB) > count(' ')) return TAB;
  const steps = new Map<number, number>();
  for (const [index, indent] of indents.entries()) {
    const step = indent.length - (indents[index - 1]?.length ?? 0);
    if (step > 0 && !indent.includes(TAB)) steps.set(step, (steps.get(step) ?? 0) + 1);
  }
  const [commonest] = [...steps].sort((a, b) => b[1] - a[1] || a[0] - b[0]);
  return commonest && ' '.repeat(commonest[0]);
}

/** How many spaces the hunk gives to a level: the width that best fits the file, and then the hunk's own steps. */
function widthOf(hunk: PlacedLine[], anchors: Anchor[], unit: string): number {
  const indents = hunk.filter(({ text }) => text.trim()).map(({ text }) => indentOf(text));
  const misfitOf = (width: number): number => {
    const shifts = new Set(
      anchors.map(({ given, held }) => levelsOf(held, unit === TAB ? width : unit.length) - levelsOf(given, width)),
    );
    const levels = indents.map((indent) => levelsOf(indent, width));
    const isOdd = levels.some((level, index) => level % 1 > 0 || level - (levels[index - 1] ?? level) > 1);
    return 4 * shifts.size + 2 * Number(![...shifts].every(Number.isInteger)) + Number(isOdd && width !== unit.length);
  };
  const [best = 4] = [...(unit === TAB ? [] : [unit.length]), ...WIDTHS].sort((a, b) => misfitOf(a) - misfitOf(b));
  return best;
}
