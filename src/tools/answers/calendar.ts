const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];
const MONTH = `(?<month>(?:${MONTHS.join('|')})[a-z]*)\\.?`;
const DAY = '(?<day>\\d{1,2})(?:st|nd|rd|th)?';
const DATES = [`${MONTH} ${DAY},? (?<year>\\d{4})`, `${DAY} (?:of )?${MONTH},? (?<year>\\d{4})`].map(
  (form) => new RegExp(`\\b${form}\\b`, 'gi'),
);

/** Writes English dates as 1969-07-20, and times by the 24-hour clock, without seconds that are zero. */
export function withIsoTimes(text: string): string {
  const dated = DATES.reduce((so, form) => so.replace(form, (...found) => isoDate(found.at(-1))), text);
  return dated
    .replace(/(?<=\b\d\d?:\d\d):00\b/g, '')
    .replace(
      /\b(1[0-2]|0?[1-9])(?::(\d\d))? ?([ap])\.?m\b/gi,
      (_, hour, minutes = '00', half) => `${(Number(hour) % 12) + (/p/i.test(half) ? 12 : 0)}:${minutes}`,
    );
}

function isoDate({ year, month = '', day = '' }: Record<string, string | undefined>): string {
  const number = MONTHS.indexOf(month.slice(0, 3).toLowerCase()) + 1;
  return `${year}-${String(number).padStart(2, '0')}-${day.padStart(2, '0')}`;
}
