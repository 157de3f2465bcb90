import type { Field } from '../fields.ts';
import type { PagingWay } from '../way.ts';

const NEXT_URL = /^next(?:page|records)?(?:ur[il]|link|href)?$/;
const ADDRESS = /^(?:ur[il]|link|href)$/;

/** A whole URL, a path or a query. A cursor in base64 may start with a slash too, but then has no query. */
export const isUrl = (value: unknown): value is string =>
  typeof value === 'string' && /^(?:https?:\/\/|\/(?![\w+/]*=*$)|\/\w+\/\d+$|[\w./-]*\?)/i.test(value);

const isNextUrl = ({ name, parent, value }: Field) =>
  (NEXT_URL.test(name) || (ADDRESS.test(name) && NEXT_URL.test(parent))) &&
  (!value || isUrl(value) || (typeof value === 'string' && /(?:ur[il]|link|href)$/.test(name)));

/** The URL of the next page in the body: `next`, `@odata.nextLink`, `next_page_uri`, `_links.next.href`. */
export const byUrl: PagingWay = {
  next(page, isKnown) {
    // One thing may link to the next, as a chapter does, and is still no page of a list.
    if (!page.url || !(page.listPath || isKnown)) return undefined;
    const fields = page.candidates(isNextUrl);
    const url = fields.find(({ value }) => value)?.value;
    if (url) return { url: String(url) };
    return fields.length > 0 ? 'last' : undefined;
  },
};
