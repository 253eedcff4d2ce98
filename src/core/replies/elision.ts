import { excerpt } from '../text/quoting.js';
import { filledLines } from './lines.js';
import { findMarkers, type Marker, statesElision } from './markers.js';
import { runsOf, termsOf } from './overlap.js';
import type { Shown } from './shown.js';

/** A run of this many terms that a draft holds only once ties a place in the text to a place in the draft. */
const ANCHOR_TERMS = 3;
/** Each costs a scan of the text, so only this many markers of each likelihood are weighed, from the end. */
const MAX_MARKERS = 100;

/** The fault of a text in which a marker stands for a part of its draft. */
export function faultOfElision(text: string, { drafts, sources, task }: Shown): string | undefined {
  const { markers, terms } = findMarkers(text);
  if (markers.length === 0) return undefined;
  const added = newMarkers(markers, sources, terms.length);
  const weighed = ['sure', 'likely', 'possible'].flatMap((wanted) =>
    added.filter(({ likelihood }) => likelihood === wanted).slice(-MAX_MARKERS),
  );
  if (weighed.length === 0) return undefined;
  const marker =
    drafts.length > 0
      ? drafts.map((draft) => weighed.find(standsForText(text, terms, draft))).find(Boolean)
      : weighed.find((one) => statesElision(one.text) && !task.includes(one.text));
  return (
    marker &&
    `it puts "${excerpt(marker.text, 80)}" in place of a part of the text; write every part out in full, even what has not changed`
  );
}

/** Those that the text holds more often than its sources do, and a sure one at its end, where a source has text. */
function newMarkers(markers: Marker[], sources: readonly string[], end: number): Marker[] {
  const counts = new Map<string, number>();
  for (const { text } of markers) counts.set(text, (counts.get(text) ?? 0) + 1);
  for (const { text } of sources.flatMap((source) => findMarkers(source).markers))
    counts.set(text, (counts.get(text) ?? 0) - 1);
  return markers.filter(
    ({ text, likelihood, at }) =>
      (counts.get(text) ?? 0) > 0 ||
      (likelihood === 'sure' && at === end && !sources.some((source) => source.slice(-1000).includes(text))),
  );
}

/** Tests a marker by the stretch between the nearest anchors on its two sides, which must be longer in the draft. */
function standsForText(text: string, terms: string[], draft: string): (marker: Marker) => boolean {
  const original = findMarkers(draft);
  const places = new Map<string, number>();
  for (const [place, run] of runsOf(original.terms, ANCHOR_TERMS).entries())
    places.set(run, places.has(run) ? -1 : place);
  const runs = runsOf(terms, ANCHOR_TERMS);
  const held = new Set(runs);
  const isKept = runsOf(original.terms, ANCHOR_TERMS).map((run) => held.has(run));
  const anchors = runs
    .map((run, inText) => ({ inText, inDraft: places.get(run) ?? -1 }))
    .filter(({ inDraft }) => inDraft >= 0);
  const copied = runs.filter((run) => places.has(run)).length / Math.max(1, runs.length);
  const lostLines = filledLines(draft).length - filledLines(text).length;

  return ({ at, likelihood, text: marker }) => {
    const before = anchors.findLast(({ inText }) => inText + ANCHOR_TERMS <= at) ?? {
      inText: -ANCHOR_TERMS,
      inDraft: -ANCHOR_TERMS,
    };
    const after = anchors.find(({ inText, inDraft }) => inText >= at && inDraft > before.inDraft) ?? {
      inText: terms.length,
      inDraft: original.terms.length,
    };
    const stretch = after.inDraft - before.inDraft - ANCHOR_TERMS;
    const missing = stretch - (after.inText - before.inText - ANCHOR_TERMS);
    // A note that quotes the draft is an anchor in the wrong place, and what seems lost is then elsewhere in the text.
    const elsewhere = isKept.slice(before.inDraft + ANCHOR_TERMS, after.inDraft).filter(Boolean).length;
    const losesMuch = missing > Math.max(15 + termsOf(marker).length, stretch * 0.7) && elsewhere < stretch / 2;
    // The draft may have such an aside in this stretch, which the text only words in another way.
    const mayBeOwn = original.markers.some(
      (own) =>
        own.likelihood === likelihood &&
        own.text[0] === marker[0] &&
        own.at >= before.inDraft &&
        own.at <= after.inDraft,
    );
    if (likelihood === 'possible') return losesMuch && copied > 0.6 && !mayBeOwn;
    if (mayBeOwn) return losesMuch;
    // A translation's words do not compare with the draft's, but its lines do.
    if (likelihood === 'sure') return missing > 0 || (copied < 0.1 && lostLines >= 0);
    return missing > Math.max(2, stretch / 3);
  };
}
