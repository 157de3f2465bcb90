import { ToolfoldError } from '../core/errors.ts';
import type { ToolOutput } from '../core/output.ts';
import { statusText } from './direct.ts';
import type { HeaderMap, HttpResponse } from './message.ts';

/** The wait that `Retry-After` asks for, in seconds or as a date. A date is read by the server's own clock. */
export function retryAfterMs({ 'retry-after': value, date }: HeaderMap): number | undefined {
  if (!value) return undefined;
  const now = Date.parse(date ?? '') || Date.now();
  const wait = /^-?[\d.]+$/.test(value) ? Number(value) * 1000 : Date.parse(value) - now;
  return Number.isNaN(wait) ? undefined : Math.max(0, Math.round(wait));
}

function hintFor(status: number): string {
  if (status === 404) return 'Check the ids in the arguments. If every call gets this, check the base URL.';
  if (status === 407) return 'Put the user name and password of the proxy in its URL, in HTTP_PROXY.';
  if (status === 429) return 'Wait, then try again.';
  if (status >= 500) return 'The fault is on the server. Try again later.';
  return 'Read the response, and change the arguments.';
}

/** The failure that a status of 400 or more stands for. `authHint` is the fix for a 401 or a 403. */
export function statusFailure(
  { status, headers, url, isRedirected }: HttpResponse,
  output?: ToolOutput,
  authHint = "Check the source's credentials, and what they are allowed to do.",
): ToolfoldError {
  const isAuth = status === 401 || status === 403;
  const message = `${new URL(url).origin} answered ${statusText(status)}.`;
  return new ToolfoldError(isAuth ? 'auth_failed' : 'http_error', message, {
    hint: isAuth ? authHint : hintFor(status),
    delivery: isRedirected ? 'unknown' : 'answered',
    status,
    retryAfterMs: retryAfterMs(headers),
    output,
  });
}
