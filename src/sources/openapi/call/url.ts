import { essenceOf } from '../../../net/message.ts';
import type { JsonObject } from '../../../util/json.ts';
import { own } from '../../../util/paths.ts';
import { notSetBy } from '../../auth/place.ts';
import { type OperationBinding, type Parameter, QUERY_TEMPLATE } from '../binding.ts';
import { FORM_TYPE, urlencoded } from './form.ts';
import { inlineOf, joinPairs, pairsOf } from './styles.ts';
import { asText, badArgument, encodeReservedInPath, encodeReservedInQuery, isAbsent, percentEncode } from './text.ts';

export const PLACEHOLDER = /\{([^{}]+)\}/g;
/** Some servers decode a slash before they resolve a path, and some ignore what follows a semicolon. */
const CLIMBS = /(?:^|%2F|%5C)\.\.(?:$|%2F|%5C|%3B|;)/;

/** `{+name}`, `{*path}`, `{key+}`, `{path*}`, `{path:.*}` and `{name=shelves/**}`. */
export const SPANS_SEGMENTS = /^[+*]|^[^:=]*[+*]$|:(?:\.[*+]|path)$|=.*(?:\/|\*\*)/;

export function argumentOf({ name, argument = name, ...preset }: Parameter, args: JsonObject): unknown {
  const given = own(args, argument);
  if (isAbsent(preset.value)) return given ?? preset.default;
  // Such a value may be what tells this operation from others.
  if (isAbsent(given) || asText(given) === asText(preset.value)) return preset.value;
  const message = `${argument} can only be ${asText(preset.value)} in this operation.`;
  throw badArgument(message, 'Leave it out. If the document is wrong, correct it with --overlay.');
}

const namesIn = (template: string) => Array.from(template.matchAll(PLACEHOLDER), ([, name]) => name);

/** A template such as `shelves/*` is what tells this operation from others. */
function checkResourceName(name: string, value: string): void {
  const [argument, template] = name.split('=');
  if (!template) return;
  const [wanted, given] = [template.split('/'), value.split('/')];
  const open = wanted.indexOf('**');
  const isLongEnough = open < 0 ? given.length === wanted.length : given.length >= wanted.length - 1;
  const fits = (part: string, at: number) =>
    /\*/.test(part) || part === given.at(open >= 0 && at > open ? at - wanted.length : at);
  if (!isLongEnough || !wanted.every(fits))
    throw badArgument(`${argument} is not of the form ${template}.`, 'Give its whole name.');
}

function placeholder(name: string, parameters: Parameter[], args: JsonObject): string {
  const parameter = parameters.find((one) => one.name === name && one.in === 'path') ?? { name, in: 'path' };
  const value = argumentOf(parameter, args);
  if (isAbsent(value)) throw badArgument(`The path needs a value for ${name}.`, `Give ${parameter.argument ?? name}.`);
  const encode = parameter.allowReserved ? encodeReservedInPath : percentEncode;
  if (typeof value !== 'string' || !(parameter.hasSlashes || SPANS_SEGMENTS.test(name)))
    return inlineOf(name, value, parameter, encode) ?? '';
  const path = value.replace(/^\//, '');
  checkResourceName(name, path);
  return path.split('/').map(encode).join('/');
}

function segmentOf(template: string, parameters: Parameter[], args: JsonObject): string {
  const segment = template.replace(PLACEHOLDER, (_, name: string) => placeholder(name, parameters, args));
  const isRelative = segment.split('/').some((part) => part === '.' || CLIMBS.test(part));
  if (segment === template || !(segment === '' || isRelative)) return segment;
  const fault = segment === '' ? 'is empty' : 'is a relative path';
  const message = `The path value ${namesIn(template).join(', ')} ${fault}, so the request would go to another path.`;
  throw badArgument(message, 'Give a value that is not empty, "." or "..", and has no "../" in it.');
}

function queryOf(parameter: Parameter, value: unknown): string {
  if (parameter.in === 'query') {
    return joinPairs(
      pairsOf(parameter.name, value, parameter, parameter.allowReserved ? encodeReservedInQuery : percentEncode),
    );
  }
  if (parameter.in !== 'querystring' || isAbsent(value)) return '';
  const { mediaType = FORM_TYPE } = parameter;
  return essenceOf(mediaType) === FORM_TYPE ? urlencoded(value) : percentEncode(asText(value, mediaType));
}

const after = (fixed: string, pairs: string) =>
  fixed === '' ? pairs : [fixed, ...notSetBy(fixed, pairs, '&')].filter(Boolean).join('&');

/** A path key's own query tells its operation from others on that path, so no argument changes what it sets. */
function wholeQuery(inKey: string, parameters: Parameter[], args: JsonObject): string {
  const given = parameters.map((parameter) => queryOf(parameter, argumentOf(parameter, args))).filter(Boolean);
  if (inKey === '') return given.join('&');
  const isIn = (location: Parameter['in'], name?: string) =>
    parameters.some((parameter) => parameter.in === location && parameter.name === name);
  // Such a pair only shows where a query parameter or a credential goes.
  const isPlaceOfDeclared = (pair: string) =>
    namesIn(pair).some((name) => !isIn('path', name)) || isIn('query', pair.replace(/=$/, ''));
  const fixed = inKey
    .split('&')
    .filter((pair) => !isPlaceOfDeclared(pair))
    .map((pair) => pair.replace(PLACEHOLDER, (_, name: string) => placeholder(name, parameters, args)));
  return after(fixed.join('&'), given.join('&'));
}

/** The arguments that a call's `url` lacks, as the query of the base URL, or of the path key, overrides them. */
export function overriddenIn(url: string, base: URL, binding: OperationBinding, args: JsonObject): string[] {
  const { path, parameters = [] } = binding;
  if (base.search === '' && !path.includes('?')) return [];
  const sent = new URL(url).searchParams;
  const isLost = ([name, value]: [string, string]) => !sent.getAll(name).includes(value);
  return parameters.flatMap((parameter) => {
    const { name, argument = name } = parameter;
    const given = own(args, argument);
    return !isAbsent(given) && [...new URLSearchParams(queryOf(parameter, given))].some(isLost) ? argument : [];
  });
}

/** The URL of a call. The document's path is only ever a path: it cannot change the host. */
export function urlOf(base: URL, { path, parameters = [] }: OperationBinding, args: JsonObject): string {
  const [, route = '', inKey = ''] = /^\/?([^?#]*)\??([^#]*)/.exec(path.replace(QUERY_TEMPLATE, '')) ?? [];
  const segments = route.split(/\/(?![^{}]*\})/).map((template) => segmentOf(template, parameters, args));
  const url = new URL(base);
  url.pathname = [base.pathname.replace(/\/+$/, ''), ...segments].join('/');
  url.search = after(base.search.slice(1), wholeQuery(inKey, parameters, args));
  url.hash = '';
  return url.href;
}
