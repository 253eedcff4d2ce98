/** `size` is in the smallest unit of its measure, as a numeral, so that conversions are exact. */
export interface Unit {
  measure: string;
  size: string;
}

const SIZES: Record<string, Record<string, string>> = {
  share: { '% percent pct': '0.01' },
  angle: { '° degree deg': '1' },
  celsius: { '°c celsius': '1' },
  fahrenheit: { '°f fahrenheit': '1' },
  dollars: { '$ dollar usd buck': '100', '¢ cent': '1' },
  euros: { '€ euro eur': '1' },
  sterling: { '£ gbp': '1' },
  time: {
    'ms millisecond': '1',
    's sec second': '1000',
    'min minute': '60000',
    'h hr hour': '3600000',
    day: '86400000',
    'wk week': '604800000',
  },
  calendar: { month: '1', 'yr year': '12', decade: '120' },
  length: {
    'mm millimeter millimetre': '1',
    'cm centimeter centimetre': '10',
    'm meter metre': '1000',
    'km kilometer kilometre': '1000000',
    'inch inches': '25.4',
    'ft foot feet': '304.8',
    'yd yard': '914.4',
    'mi mile': '1609344',
  },
  mass: {
    'mg milligram': '1',
    'g gram': '1000',
    'kg kilogram': '1000000',
    tonne: '1000000000',
    'oz ounce': '28349.523125',
    'lb pound': '453592.37',
  },
  volume: { 'ml milliliter millilitre': '1', 'l liter litre': '1000', 'gal gallon': '3785.411784' },
  speed: { 'km/h kph kmh': '1', 'm/s': '3.6', mph: '1.609344' },
};

const UNITS = new Map(
  Object.entries(SIZES).flatMap(([measure, sizes]) =>
    Object.entries(sizes).flatMap(([names, size]) =>
      names.split(' ').map((name) => [name, { measure, size }] as const),
    ),
  ),
);

/** The unit that the words after a number open with. What is counted, as in "46 primes", is no unit. */
export function unitIn(words: string): Unit | undefined {
  const text = words
    .toLowerCase()
    .replace(/^per cent/, 'percent')
    .replace(/^(?:degrees? |° )(?=celsius|fahrenheit)/, '');
  const [, prefix, name = '', exponent, rest = ''] =
    /^(square |sq\.? |cubic )?([^\s^²³.,]+)(\^?\{?[23²³]\}?)?(.*)/.exec(text) ?? [];
  const unit = UNITS.get(name) ?? UNITS.get(name.replace(/s$/, ''));
  if (!unit) return undefined;
  const dimensions = /cubic|[3³]/.test(`${prefix}${exponent}`) ? 3 : prefix || exponent ? 2 : 1;
  if (dimensions > 1)
    return { measure: `${unit.measure}^${dimensions}`, size: String(Number(unit.size) ** dimensions) };
  // A rate is only ever its own unit: 60 miles an hour is not 60 miles.
  return unit.measure === 'length' && /^ (?:per|an?) /.test(rest) ? undefined : unit;
}

/** The unit in which a task's last question asks for its answer, as in "how many hours" or "in cm". */
export function unitAskedIn(task: string): Unit | undefined {
  const question = /[^.?!]*\?[^?]*$/.exec(task.slice(-1000))?.[0] ?? '';
  // Plurals and symbols only, since "in second place" names no unit.
  const asks = question.matchAll(
    /\b(?:in|how many) (?=((?:square |cubic )?(?:\p{L}{2,}s|feet|[ckm]m|kg|ml)\b(?! (?:and|per)\b)))/giu,
  );
  const units = [...asks].flatMap(([, words = '']) => unitIn(words) ?? []);
  return units.length === 1 ? units[0] : undefined;
}
