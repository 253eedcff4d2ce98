import { html } from './html.js';

export const STYLE = html`
:root {
  color-scheme: light dark;
  --page: #f7f7f5; --card: #fff; --ink: #1d2127; --soft: #575f6b; --line: #dcdfe3; --accent: #1c5cab;
  --good: #17663a; --good-bg: #dff3e4; --bad: #a3271f; --bad-bg: #fce6e3; --warn: #6f4a00; --warn-bg: #fcf0cf;
  --s0: #1c5cab; --s1: #b8500a; --s2: #0b7a66; --s3: #8a46b3; --s4: #575f6b;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #14171b; --card: #1d2127; --ink: #e7e9ec; --soft: #a6aeb9; --line: #373d46; --accent: #86b6f5;
    --good: #93dfac; --good-bg: #173a25; --bad: #ffaaa1; --bad-bg: #48201d; --warn: #f2d185; --warn-bg: #3b2f10;
    --s0: #86b6f5; --s1: #f5a667; --s2: #5dd0b8; --s3: #cda0ee; --s4: #a6aeb9;
  }
}
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body {
  max-width: 66rem; margin: 0 auto; padding: 2rem 1rem 3rem; background: var(--page); color: var(--ink);
  font: 1rem/1.55 system-ui, sans-serif; overflow-wrap: anywhere;
}
h1 { margin: .25rem 0 .5rem; font-size: clamp(1.4rem, 4.5vw, 2rem); line-height: 1.2; }
h2 { margin: 2.5rem 0 .75rem; font-size: 1.25rem; }
h3 { margin: 1.25rem 0 .4rem; font-size: 1rem; }
p, ul { margin: .5rem 0; }
ul { padding-left: 1.25rem; }
a { color: var(--accent); }
code, .code { font: .875rem/1.5 ui-monospace, monospace; }
:focus-visible { outline: 3px solid var(--accent); outline-offset: 2px; }
.soft, footer, dt, thead th { color: var(--soft); font-size: .875rem; }
.lead { font-size: 1.1rem; }
footer { margin-top: 3rem; padding-top: 1rem; border-top: 1px solid var(--line); }
nav { display: flex; flex-wrap: wrap; gap: .25rem 1.25rem; margin-top: 1.25rem; }
.notice { margin: .75rem 0; padding: .6rem .9rem; border-radius: .5rem; }
.tag { padding: .05rem .5rem; border-radius: .7rem; background: var(--line); font-size: .8rem; font-weight: 500; display: inline-block; }
.good { color: var(--good); background: var(--good-bg); }
.bad { color: var(--bad); background: var(--bad-bg); }
.warn { color: var(--warn); background: var(--warn-bg); }
.facts { display: flex; flex-wrap: wrap; gap: .75rem 2.25rem; margin: 1.25rem 0; }
dd { margin: 0; font-size: 1.1rem; font-weight: 600; }
.text, figure, details, .row, .scroll { border: 1px solid var(--line); border-radius: .5rem; background: var(--card); }
.text { margin: .4rem 0; padding: .8rem 1rem; white-space: pre-wrap; }
details .text { border: 0; background: var(--page); }
ins { color: var(--good); background: var(--good-bg); }
del { color: var(--bad); background: var(--bad-bg); }
del + ins { margin-left: .15em; }
details { margin: .5rem 0; padding: 0 1rem; }
details[open] { padding-bottom: .6rem; }
summary { margin: 0 -1rem; padding: .6rem 1rem; border-radius: .5rem; cursor: pointer; }
.row { padding: .6rem 1rem; }
details.row { padding-top: 0; padding-bottom: 0; }
div.row { margin: .5rem 0; content-visibility: auto; contain-intrinsic-size: auto 3.3rem; }
.reasons { display: block; margin-top: .2rem; }
.columns { display: grid; gap: .75rem; grid-template-columns: repeat(auto-fit, minmax(min(100%, 17rem), 1fr)); }
.charts { display: grid; gap: .75rem; grid-template-columns: repeat(auto-fill, minmax(min(100%, 24rem), 1fr)); margin-bottom: .75rem; }
figure { margin: 0; padding: .8rem 1rem; }
figcaption { font-weight: 600; }
svg { display: block; width: 100%; height: auto; overflow: visible; }
svg text { fill: var(--soft); font-size: 12px; }
svg .name { fill: var(--ink); paint-order: stroke; stroke: var(--card); stroke-width: 3px; }
.grid { stroke: var(--line); }
.trace { fill: none; stroke: currentColor; stroke-width: 2; }
.mark { fill: currentColor; }
.s0 { color: var(--s0); } .s1 { color: var(--s1); } .s2 { color: var(--s2); } .s3 { color: var(--s3); } .s4 { color: var(--s4); }
.s1 .trace { stroke-dasharray: 6 3; } .s2 .trace { stroke-dasharray: 2 3; } .s3 .trace { stroke-dasharray: 9 3 2 3; }
.legend { display: flex; flex-wrap: wrap; gap: 0 1rem; margin: .25rem 0 0; font-size: .875rem; }
.legend svg { display: inline; width: 1.5rem; margin-right: .3rem; }
.scroll { margin: .5rem 0; overflow-x: auto; }
table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .45rem .75rem; text-align: left; vertical-align: top; overflow-wrap: normal; }
th { font-weight: 600; }
.figures th, .figures td { white-space: nowrap; }
tbody tr { border-top: 1px solid var(--line); }
.filters { display: flex; flex-wrap: wrap; align-items: end; gap: .5rem 1rem; margin: .75rem 0; }
label { display: grid; gap: .3rem; color: var(--soft); font-size: .875rem; }
input, select { max-width: 100%; padding: .45rem .6rem; border: 1px solid var(--soft); border-radius: .4rem; background: var(--card); color: var(--ink); font: 1rem system-ui, sans-serif; }
output { padding-bottom: .45rem; }
@media (max-width: 30rem) {
  svg text { font-size: 15px; }
  details, .row { padding-inline: .6rem; }
  summary { margin-inline: -.6rem; padding-inline: .6rem; }
}
@media print {
  body { max-width: none; padding: 0; background: none; font-size: .85rem; }
  nav, .filters label { display: none; }
  div.row { content-visibility: visible; }
  figure, tr { break-inside: avoid; }
  h2, h3, summary { break-after: avoid; }
  .figures th, .figures td { white-space: normal; }
}
`;
