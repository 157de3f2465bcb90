import http from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { send } from '../../src/net/http.ts';
import { proxyFor } from '../../src/net/proxy.ts';
import { loopback } from '../support/http.ts';

const post = (url, env, more) => send({ method: 'POST', url, body: 'order', env, maxBytes: 1000, ...more });

test.each([
  ['http://api.test', { HTTP_PROXY: 'http://a:1' }, 'a:1'],
  ['http://api.test', { HTTPS_PROXY: 'http://a:1' }, undefined],
  ['https://api.test', { HTTPS_PROXY: 'a:1', HTTP_PROXY: 'b:2' }, 'a:1'],
  ['https://api.test', { http_proxy: 'a:1', HTTP_PROXY: 'b:2' }, 'a:1'],
  ['https://api.test', { HTTPS_PROXY: '', ALL_PROXY: 'a:1' }, 'a:1'],
])('%s with %j goes through %s', (url, env, host) => {
  expect(proxyFor(new URL(url), env)?.host).toBe(host);
});

test.each([
  ['http://api.shop.test', '*', true],
  ['http://api.shop.test', 'other.test, SHOP.test', true],
  ['http://shop.test', '.shop.test', true],
  ['http://workshop.test', 'shop.test', false],
  ['http://shop.test', 'shop.test:80', true],
  ['http://shop.test:81', 'shop.test:80', false],
  ['http://[::1]:81', '::1', true],
  ['http://192.0.2.7', '192.0.2.0/24', true],
  ['http://192.0.2.7', '192.0.2.128/25', false],
])('%s with NO_PROXY=%s is direct: %s', (url, NO_PROXY, isDirect) => {
  expect(proxyFor(new URL(url), { HTTP_PROXY: 'a:1', NO_PROXY }) === undefined).toBe(isDirect);
});

test('a proxy that is neither HTTP nor SOCKS is refused by the name of its variable', () => {
  expect(() => proxyFor(new URL('http://api.test'), { all_proxy: 'ftp://a:1' })).toThrow('ALL_PROXY');
});

test('plain HTTP is handed to the proxy, with the credentials of both URLs', async () => {
  const server = await loopback();
  const proxy = await loopback(() => [200, 'proxied']);
  const env = { HTTP_PROXY: proxy.url.replace('//', '//user:p%40ss@') };
  expect((await post(`${server.url.replace('//', '//ann:key@')}/a?b=1`, env)).bytes.toString()).toBe('proxied');
  const headers = { 'proxy-authorization': `Basic ${btoa('user:p@ss')}`, authorization: `Basic ${btoa('ann:key')}` };
  expect(proxy.requests).toMatchObject([{ url: `${server.url}/a?b=1`, body: 'order', headers }]);
  expect(server.requests).toEqual([]);
});

/** Sends over HTTPS through a proxy that does `answer(socket)` when it is asked for a tunnel. */
async function throughTunnel(answer, signal = undefined) {
  const { host } = new URL((await loopback()).url);
  const proxy = http.createServer().on('connect', (_, socket) => answer(socket.on('error', () => {})));
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  return post(`https://${host}`, { HTTPS_PROXY: `127.0.0.1:${proxy.address().port}` }, { signal });
}

test('HTTPS asks for a tunnel, and is not sent when that is refused', async () => {
  await expect(throughTunnel((socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'))).rejects.toMatchObject({
    message: expect.stringContaining('403'),
    details: { delivery: 'not-sent' },
  });
});

test('a request for a tunnel that never opens can be stopped, and was not sent', async () => {
  const stop = new AbortController();
  const sent = throughTunnel(() => stop.abort(), stop.signal);
  await expect(sent).rejects.toMatchObject({ code: 'cancelled', details: { delivery: 'not-sent' } });
});

test('a reset by the proxy is unknown, and a proxy that is down was sent nothing', async () => {
  const server = await loopback();
  const proxy = await loopback((_, { socket }) => socket.resetAndDestroy());
  const down = await loopback();
  await down.close();
  await expect(post(server.url, { HTTP_PROXY: proxy.url })).rejects.toMatchObject({ details: { delivery: 'unknown' } });
  expect(proxy.requests).toHaveLength(1);
  await expect(post(server.url, { HTTP_PROXY: down.url })).rejects.toMatchObject({
    message: expect.stringContaining(`through the proxy ${new URL(down.url).host}`),
    details: { delivery: 'not-sent' },
  });
});

test('the signal and the size limit hold through a proxy', async () => {
  const server = await loopback();
  const stop = new AbortController();
  const proxy = await loopback(({ number }) => (number === 1 ? [200, 'x'.repeat(1001)] : stop.abort()));
  const env = { HTTP_PROXY: proxy.url };
  await expect(post(server.url, env)).rejects.toMatchObject({ code: 'too_large' });
  const stopped = post(server.url, env, { signal: stop.signal });
  await expect(stopped).rejects.toMatchObject({ code: 'cancelled', details: { delivery: 'unknown' } });
});
