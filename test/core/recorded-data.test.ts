import { expect, test } from 'vitest';
import { parseRanking, tally } from '../../src/core/index.js';
import { readDocument } from '../../src/core/replies/document.js';
import { quoted } from '../../src/core/text/quoting.js';
import { decide, isSettled, nextStreak } from '../../src/core/tournament/verdict.js';
import { sharedRows } from '../support/shared-data.js';

test('every recorded judge reply is read as recorded', (context) => {
  const rows = sharedRows(context, 'paper/judge-replies.jsonl');
  expect(rows).toHaveLength(464);
  for (const { reply, labels, ranking, source } of rows) expect(parseRanking(reply, labels), source).toEqual(ranking);
});

test('every recorded pass is tallied as recorded', (context) => {
  const rows = sharedRows(context, 'paper/ballots.jsonl');
  expect(rows).toHaveLength(250);
  for (const { ballots, scores, winner, source } of rows) expect(tally(ballots), source).toEqual({ scores, winner });
});

test('every recorded trajectory stops as recorded', (context) => {
  const rows = sharedRows(context, 'paper/trajectories.jsonl');
  expect(rows).toHaveLength(50);
  for (const { winners, convergedAt, source } of rows) {
    let streak = 0;
    const index = winners.findIndex((winner) => {
      streak = nextStreak(streak, { winner, byDisqualification: false });
      return streak >= 2;
    });
    expect(index === -1 ? null : index + 1, source).toBe(convergedAt);
  }
});

test('two ballots settle 84 recorded passes, each with its recorded winner', (context) => {
  const contest = { standsAs: { A: 'A', B: 'B', AB: 'AB' }, failing: [], margin: 1 };
  const settled = sharedRows(context, 'paper/ballots.jsonl').filter(({ ballots }) =>
    isSettled(contest, ballots.slice(0, 2), 1),
  );
  expect(settled).toHaveLength(84);
  for (const { ballots, winner } of settled) expect(decide(contest, ballots.slice(0, 2)).winner).toBe(winner);
});

test('notes that quote the draft are not taken for elisions in any recorded revision', (context) => {
  const readings = sharedRows(context, 'paper/passes.jsonl').flatMap(({ A, B, AB }) =>
    [
      [B, quoted('draft', A)],
      [AB, [A, B].map((text, at) => quoted('candidate', text, `label="${'XY'[at]}"`)).join('\n\n')],
    ].map(([text, prompt]) => [readDocument(`<document>\n${text}\n</document>`, prompt), text]),
  );
  const doubts = readings.filter(([reading, text]) => reading.value?.text !== text.trim());
  // One has its notes after the draft's last line, where they may or may not belong to the text.
  expect(doubts.map(([{ fault }]) => fault)).toEqual([expect.stringContaining('unclear whether its first or last')]);
});
