import { lineAt, lineStart, linesWith } from '../text/line-search.js';

export const MAX_EVIDENCE_CHARS = 8000;

/** The start shows what ran, and the end holds the answer or the summary. Both get whatever failures leave over. */
const LEAST_HEAD = 600;
const LEAST_TAIL = 2000;
/** Room for the note that stands for a gap. */
const GAP_CHARS = 36;
const LINE_CHARS = 300;
const MAX_FAILURES = 100;
const LINES_BEFORE = 6;
const LINES_AFTER = 30;

const PASS = /^\W*(?:ok\b|PASS|[✓✔√]|Subtest:|RUN\b)|\.\.\. ok$|\bPASSED\b|# (?:TODO|SKIP)\b/;
/** How test runners and compilers report a failure. */
const FAILURE =
  /^[ \t]*(?:not ok\b|[✖✗✘×✕●] |\d+\) \S|E {3}|ERROR: \w+ \(|Traceback \(|panic:)|\bFAIL(?:ED|URE)?\b|Assertion(?:Failed)?Error|panicked at|\berror(?: TS\d+|\[E\d+\]):/;
/** What may be a failure, or only a line of a log. */
const TROUBLE = /(?:error|exception)\b|\bfail(?:ed|ure|s)?\b|\bexpected\b/i;

type Span = [start: number, end: number];

/** Shortens a long output to its two ends, and the failures between them with the lines around each. */
export function capEvidence(text: string): string {
  if (text.length <= MAX_EVIDENCE_CHARS) return text;
  const spans: Span[] = [];
  const kept = new Set<number>();
  let room = MAX_EVIDENCE_CHARS - LEAST_HEAD - LEAST_TAIL - GAP_CHARS;
  for (const start of linesByWorth(text)) {
    if (kept.has(start) || start >= text.length - LEAST_TAIL) continue;
    const line = lineAt(text, start);
    const [from, to] = partOf(line);
    const isJoined = kept.has(lineStart(text, Math.max(0, start - 1))) || kept.has(start + line.length + 1);
    const gaps = Number(!isJoined) + Number(line.length >= LINE_CHARS) + Number(from > 0);
    const cost = to - from + gaps * GAP_CHARS;
    if (cost > room) break;
    room -= cost;
    kept.add(start);
    spans.push([start + from, start + to]);
  }
  const head = Math.min(LEAST_HEAD + room, Math.floor((LEAST_HEAD + LEAST_TAIL + room) / 2));
  const tail = LEAST_HEAD + LEAST_TAIL + room - head;
  return joined(text, [[0, head], ...spans, [text.length - tail, text.length]]);
}

/** The starts of the lines at and around failures. The first failures get many lines, and later ones their own. */
function linesByWorth(text: string): number[] {
  const lines = failuresIn(text).flatMap((failure, rank) => {
    const around = [{ start: failure, cost: rank + 1 }];
    for (let start = failure, count = 1; start > 0 && count <= LINES_BEFORE; count++) {
      start = lineStart(text, start - 1);
      around.push({ start, cost: (rank + 1) * (2 * count + 1) });
    }
    for (let start = failure, count = 1; start < text.length && count <= LINES_AFTER; count++) {
      start += lineAt(text, start).length + 1;
      around.push({ start, cost: (rank + 1) * (count + 1) });
    }
    return around;
  });
  return lines.sort((a, b) => a.cost - b.cost).map(({ start }) => start);
}

/** Surest first. Lines that differ only in their figures come last, so that a noisy log crowds out nothing. */
function failuresIn(text: string): number[] {
  const found = { sure: [] as number[], likely: [] as number[], repeated: [] as number[] };
  const seen = new Set<string>();
  for (const { start, line } of linesWith(text, [FAILURE, TROUBLE])) {
    const isSure = FAILURE.test(line);
    if (!(isSure || TROUBLE.test(line)) || PASS.test(line.slice(0, LINE_CHARS))) continue;
    const shape = line.slice(0, LINE_CHARS).replace(/\d+/g, '');
    if (!seen.has(shape)) found[isSure ? 'sure' : 'likely'].push(start);
    else if (isSure) found.repeated.push(start);
    seen.add(shape);
    if (found.sure.length === MAX_FAILURES) break;
  }
  return [...found.sure, ...found.likely, ...found.repeated].slice(0, MAX_FAILURES);
}

/** A line with its line break, or the part of a long one that tells of the failure. */
function partOf(line: string): Span {
  if (line.length < LINE_CHARS) return [0, line.length + 1];
  const from = Math.max(0, ((FAILURE.exec(line) ?? TROUBLE.exec(line))?.index ?? 0) - LINE_CHARS / 3);
  return [from, Math.min(line.length, from + LINE_CHARS)];
}

function joined(text: string, spans: Span[]): string {
  const whole = (at: number): number => (/[\uDC00-\uDFFF]/.test(text[at] ?? '') ? at - 1 : at);
  let result = '';
  let done = 0;
  for (const span of spans.sort((a, b) => a[0] - b[0])) {
    const [start, end] = [whole(span[0]), whole(span[1])];
    if (start > done) result += `${result.endsWith('\n') ? '' : '\n'}[${start - done} characters left out]\n`;
    result += text.slice(Math.max(start, done), end);
    done = Math.max(done, end);
  }
  return result;
}
