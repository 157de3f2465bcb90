import { ToolfoldError } from '../core/errors.ts';

/**
 * The URL to ask for: that of a later page if there is one, else the request's own. `secretQuery` names the parameters
 * that the page takes from the request, as a stored URL has them masked.
 */
export function urlOfPage(own: string, page: string | undefined, secretQuery: readonly string[] = []): string {
  if (page === undefined) return own;
  const [from, to] = [new URL(own), new URL(page)];
  if (to.origin !== from.origin) {
    throw new ToolfoldError('forbidden', `The next page is at another origin, ${to.origin}, which is never followed.`, {
      hint: 'If the API has moved there, change its address in toolfold.json.',
      delivery: 'not-sent',
    });
  }
  for (const name of secretQuery) to.searchParams.set(name, from.searchParams.get(name) ?? '');
  return to.href;
}
