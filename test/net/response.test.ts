import { expect, test } from 'vitest';
import { outputOf } from '../../src/net/response.ts';
import { retryAfterMs } from '../../src/net/status.ts';

const response = (type, body, more) => ({
  status: 200,
  url: 'https://api.test/a?key=secret',
  headers: type ? { 'content-type': type } : {},
  bytes: Buffer.from(body),
  ...more,
});

function failureOf(given) {
  try {
    return outputOf(given);
  } catch (error) {
    return error;
  }
}

test.each([
  ['application/json', '', null],
  ['application/json', '\ufeff{"id":9007199254740993}', { id: 9007199254740993n }],
  ['Application/Problem+JSON; charset="UTF8"', '[0]', [0]],
  ['application/json', '<h1>Oops</h1>', '<h1>Oops</h1>'],
  ['', '{"a":1}', { a: 1 }],
  ['text/plain', '007', '007'],
  ['application/vnd.shop.diff', '+tea', '+tea'],
  ['text/plain; charset=iso-8859-1', [0x74, 0x68, 0xe9], 'thé'],
  ['application/json; charset=gbk', [0x22, 0xb2, 0xe8, 0x22], '茶'],
  ['text/csv; charset=utf-16le', [0x61, 0, 0x62, 0], 'ab'],
])('%s with %j is data', (type, body, value) => {
  expect(outputOf(response(type, body))).toMatchObject({ kind: 'data', value, status: 200 });
});

test.each([
  ['image/png', 'PNG', 'image/png'],
  ['application/octet-stream', 'plain', 'application/octet-stream'],
  ['application/x-tar', [0x61, 0], 'application/x-tar'],
  ['', [0xff, 0xfe, 0xfd], 'application/octet-stream'],
  ['text/plain; charset=unheard-of', [0xff], 'text/plain'],
])('%s with %j is binary', (type, body, mediaType) => {
  expect(outputOf(response(type, body))).toMatchObject({
    kind: 'binary',
    bytes: Buffer.from(body),
    mediaType,
    status: 200,
  });
});

test.each([
  [400, 'http_error', 'Bad Request'],
  [401, 'auth_failed', 'Unauthorized'],
  [503, 'http_error', 'Service Unavailable'],
])('%i is a failure that carries the body, and does not show the query', (status, code, words) => {
  expect(failureOf(response('application/json', '{"why":"no"}', { status }))).toMatchObject({
    code,
    message: `https://api.test answered ${status} ${words}.`,
    details: { status, delivery: 'answered', output: { value: { why: 'no' } } },
  });
});

test('a 429 after a redirect does not show that the request never ran', () => {
  const redirected = response('', '', { status: 429, isRedirected: true, headers: { 'retry-after': '2' } });
  expect(failureOf(redirected).details).toMatchObject({ delivery: 'unknown', retryAfterMs: 2000 });
});

test.each([
  ['0', 0],
  ['1.5', 1500],
  ['Tue, 01 Jan 2030 00:00:07 GMT', 7000],
  ['Mon, 31 Dec 2029 00:00:00 GMT', 0],
  ['soon', undefined],
])("Retry-After: %s is read by the server's clock", (value, wait) => {
  expect(retryAfterMs({ 'retry-after': value, date: 'Tue, 01 Jan 2030 00:00:00 GMT' })).toBe(wait);
});
