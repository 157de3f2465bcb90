import type { JsonSchema } from '../core/tool.ts';
import { listOf } from './keywords.ts';

const DAY = /^(\d{4}-\d\d-\d\d)(?!\d)/;
const EPOCH = /^\d{10,13}$/;
/** How a description says that a date is written some other way. */
const OTHER_LAYOUT = /dd[/.-]mm|mm[/.-]dd[/.-]y|yyyy[/.]?mm|rfc ?(?:822|1123|2822|7231)|http.date/i;

function startsWithDay(text: string): boolean {
  const day = DAY.exec(text)?.[1];
  // A day past the end of its month is parsed as one of the next.
  return day !== undefined && (new Date(day).toJSON()?.startsWith(day) ?? false);
}

const FORMATS = new Map([
  ['date', { fits: startsWithDay, wanted: 'a date as YYYY-MM-DD' }],
  [
    'date-time',
    {
      fits: (text: string) => startsWithDay(text) || EPOCH.test(text),
      wanted: 'a date and time as YYYY-MM-DDThh:mm:ssZ',
    },
  ],
  ['email', { fits: (text: string) => text.includes('@'), wanted: 'an email address' }],
]);

/**
 * What a text should have been, if it cannot be what its `format` means. Real APIs stretch every format, so few are
 * checked, loosely, and not at all where the schema itself shows another form.
 */
export function formatWanted(schema: JsonSchema, text: string): string | undefined {
  const format = FORMATS.get(String(schema.format));
  if (!format || text === '' || format.fits(text)) return undefined;
  const shown = [schema.default, schema.const, ...listOf(schema.examples), ...listOf(schema.enum)];
  const showsAnother = shown.some((value) => typeof value === 'string' && value !== '' && !format.fits(value));
  return schema.pattern || showsAnother || OTHER_LAYOUT.test(String(schema.description)) ? undefined : format.wanted;
}
