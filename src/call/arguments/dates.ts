const MONTHS = 'january february march april may june july august september october november december'.split(' ');

/** Only forms whose order is beyond doubt: the year first, or the month by name. */
const DATES = [
  /^(?<year>\d{4})\s*[年년./-]\s*(?<month>\d\d?)\s*[月월./-]\s*(?<day>\d\d?)\s*[日号일]?/,
  /^(?<year>(?:19|20)\d\d)(?<month>\d\d)(?<day>\d\d)$/,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?)(?:st|nd|rd|th)?,? (?<year>\d{4})/i,
  /^(?<day>\d\d?)(?:st|nd|rd|th)? (?<month>[a-z]{3,9})\.?,? (?<year>\d{4})/i,
];
const ZONED_TIME = /^[T ]?(\d\d:\d\d)(:\d\d(?:\.\d+)?)? ?(Z|[+-]\d\d:\d\d)$/i;

const twoDigits = (number: number | string) => String(number).padStart(2, '0');

/** The date at the start of a text as `YYYY-MM-DD`, and the text after it. */
function leadingDate(given: string): { date: string; rest: string } | undefined {
  const text = given.normalize('NFKC').trim();
  const match = DATES.map((pattern) => pattern.exec(text)).find(Boolean);
  if (!match?.groups) return undefined;
  const { year, month = '', day = '' } = match.groups;
  const number = Number(month) || MONTHS.findIndex((name) => name.startsWith(month.toLowerCase())) + 1;
  const date = `${year}-${twoDigits(number)}-${twoDigits(day)}`;
  const isReal = new Date(date).getUTCDate() === Number(day);
  return isReal ? { date, rest: text.slice(match[0].length) } : undefined;
}

export function asDate(text: string): string | undefined {
  const found = leadingDate(text);
  return found?.rest === '' ? found.date : undefined;
}

/** A time without a zone, or a date without a time, would be a guess. */
export function asDateTime(text: string): string | undefined {
  const found = leadingDate(text);
  const [, time, seconds = ':00', zone] = ZONED_TIME.exec(found?.rest ?? '') ?? [];
  return found && zone ? `${found.date}T${time}${seconds}${zone.toUpperCase()}` : undefined;
}
