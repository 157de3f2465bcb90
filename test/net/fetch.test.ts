import { Readable } from 'node:stream';
import { expect, test } from 'vitest';
import { createFetch } from '../../src/net/fetch.ts';
import { loopback } from '../support/http.ts';

test('a request is authorized, and its credential stays with its origin', async () => {
  const other = await loopback(() => [200, { moved: true }]);
  const server = await loopback(() => [307, '', { location: other.url }]);
  const fetch = createFetch({}, async (request) => ({ ...request, headers: { ...request.headers, 'x-key': 'k' } }));
  const response = await fetch(server.url, { method: 'POST', body: new URLSearchParams({ a: 'b c' }) });
  expect(await response.json()).toEqual({ moved: true });
  expect(server.requests).toMatchObject([{ body: 'a=b+c', headers: { 'x-key': 'k' } }]);
  expect(other.requests[0].headers).not.toHaveProperty('x-key');
});

test('a stream is read as it comes, until it is aborted', async () => {
  const server = await loopback((_, response) => void response.write('data: 1\n\n'));
  const stop = new AbortController();
  const reader = (await createFetch({})(server.url, { signal: stop.signal })).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('data: 1\n\n');
  stop.abort();
  await expect(reader.read()).rejects.toThrow(/abort/i);
});

test('a stream can be cancelled while more of it is arriving', async () => {
  let isClosed = false;
  const server = await loopback((_, response) => {
    response.on('close', () => {
      isClosed = true;
    });
    for (let count = 0; count < 100; count++) response.write('data: 1\n\n');
  });
  await (await createFetch({})(server.url)).body.cancel();
  await expect.poll(() => isClosed).toBe(true);
});

test('a response without a body has none', async () => {
  const server = await loopback(() => [204]);
  expect(await createFetch({})(server.url)).toMatchObject({ status: 204, body: null });
});

test('a body that never ends is cut off', async () => {
  const megabyte = Buffer.alloc(2 ** 20);
  const server = await loopback((_, response) => void Readable.from(Array(200).fill(megabyte)).pipe(response));
  const response = await createFetch({})(server.url);
  await expect(response.body.pipeTo(new WritableStream())).rejects.toMatchObject({ code: 'too_large' });
});
