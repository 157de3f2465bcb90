import type { HeaderMap, HttpRequest, OpenResponse } from './message.ts';

const REDIRECTS = new Set([301, 302, 303, 307, 308]);

/** Any other header may be a credential, under a name that only its API knows. */
const HARMLESS = new Set(['accept', 'accept-encoding', 'accept-language', 'content-type', 'range', 'user-agent']);

const only = (headers: HeaderMap, keep: (name: string) => boolean): HeaderMap =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => keep(name)));

/** The request that a response redirects to, if it does. `secretQuery` names the query's credentials. */
export function redirected(
  request: HttpRequest,
  { status, headers: { location } }: OpenResponse,
  secretQuery: readonly string[] = [],
): HttpRequest | undefined {
  // Header bytes arrive as Latin-1, and servers write addresses in UTF-8.
  const address = Buffer.from(location ?? '', 'latin1').toString();
  if (!REDIRECTS.has(status) || !address || !URL.canParse(address, request.url)) return undefined;
  const from = new URL(request.url);
  const to = new URL(address, from);
  let { method, body, headers = {} } = request;
  if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') {
    [method, body, headers] = ['GET', undefined, only(headers, (name) => !name.startsWith('content-'))];
  }
  if (to.origin !== from.origin) {
    headers = only(headers, (name) => HARMLESS.has(name));
    // A server that has moved often repeats the whole query in the new address.
    const repeated = secretQuery.filter((name) => to.searchParams.get(name) === from.searchParams.get(name));
    for (const name of repeated.filter((key) => to.searchParams.has(key))) to.searchParams.delete(name);
  }
  return { method, url: to.href, headers, body, tls: to.origin === from.origin ? request.tls : undefined };
}
