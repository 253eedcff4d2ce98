import { html } from './html.js';

/** The page's script filters the review queue, and expands a run's passes for printing. All content shows without it. */
export const SCRIPT = html`
let unfolded = [];
addEventListener('beforeprint', () => {
  unfolded = [...document.querySelectorAll('details:not([open], .row, .row *)')];
  for (const part of unfolded) part.open = true;
});
addEventListener('afterprint', () => {
  for (const part of unfolded) part.open = false;
});
const filters = document.querySelector('.filters');
if (filters) {
  const [reason, search, count] = ['select', 'input', 'output'].map((name) => filters.querySelector(name));
  const rows = [...document.querySelectorAll('.row')];
  const apply = () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of rows) {
      const hasReason = reason.value === '' || row.dataset.reasons.split(' ').includes(reason.value);
      row.hidden = !hasReason || !row.firstElementChild.textContent.toLowerCase().includes(wanted);
    }
    count.value = rows.filter((row) => !row.hidden).length + ' of ' + rows.length + ' rows';
  };
  filters.addEventListener('input', apply);
  filters.hidden = false;
  apply();
}
`;
