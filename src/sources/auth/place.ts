import { unescape as percentDecode } from 'node:querystring';
import type { HttpRequest } from '../../net/message.ts';

/** Where an API key goes. */
export interface KeyPlace {
  name: string;
  in: 'header' | 'query' | 'cookie';
}

/** A request with its credentials, ready for `send`. Header names are in lower case. */
export interface AuthorizedRequest extends HttpRequest {
  secretQuery?: string[];
}

const nameOf = (pair: string) => percentDecode(pair.replace(/=.*/s, '').trim());

/** Adds `name=value` pairs, in place of any of the same name, so that no argument can stand in for them. */
export function overlay(pairs: string, fixed: string, separator: '&' | '; '): string {
  const split = (text: string) => text.split(separator === '&' ? '&' : /; */).filter(Boolean);
  const names = new Set(split(fixed).map(nameOf));
  return [...split(pairs).filter((pair) => !names.has(nameOf(pair))), ...split(fixed)].join(separator);
}

/** Sets a header. Cookies join those that the request has. */
export function withHeader(request: AuthorizedRequest, name: string, value: string): AuthorizedRequest {
  const key = name.toLowerCase();
  const whole = key === 'cookie' ? overlay(request.headers?.cookie ?? '', value, '; ') : value;
  return { ...request, headers: { ...request.headers, [key]: whole } };
}

export function withKey(request: AuthorizedRequest, place: KeyPlace, value: string): AuthorizedRequest {
  if (place.in === 'header') return withHeader(request, place.name, value);
  if (place.in === 'cookie') return withHeader(request, 'cookie', `${place.name}=${value}`);
  const url = new URL(request.url);
  url.search = overlay(url.search.slice(1), `${encodeURIComponent(place.name)}=${encodeURIComponent(value)}`, '&');
  return { ...request, url: url.href, secretQuery: [...(request.secretQuery ?? []), place.name] };
}
