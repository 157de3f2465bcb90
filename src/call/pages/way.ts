import type { Page } from './page.ts';

/** Where a page leads: to a new value of one argument, to a URL, or nowhere, as it is the last. */
export type Lead = { path: string[]; value: unknown } | { url: string } | 'last';

/** One way of paging. To add one, write its record in ways/ and list it in ways.ts. */
export interface PagingWay {
  /** `undefined` when the page shows no sign of this way. `isKnown`: the user stated it, or it led to this page. */
  next(page: Page, isKnown: boolean): Lead | undefined;
}
