import { Readable } from 'node:stream';
import { describe, expect, test, vi } from 'vitest';
import { loopback } from '../../support/http.ts';
import { connectTo, discover } from '../../support/mcp/connection.ts';
import { legacyHttp, legacySse, modernHttp } from '../../support/mcp/remote.ts';

describe.each([
  ['2026-07-28', () => modernHttp(), { transport: 'http', handshake: 'discover' }],
  ['streamable HTTP', () => legacyHttp(), { transport: 'http', handshake: 'initialize' }],
  ['SSE', () => legacySse(), { transport: 'sse', handshake: 'initialize' }],
])('%s', (_, start, dialect) => {
  test('is found by itself, and gets the credentials with every request', async () => {
    const server = await start();
    const config = { auth: { type: 'bearer', token: '${TOKEN}' }, headers: { 'X-Team': 'blue' } };
    const { text, discovery } = await connectTo(server.url, { config, env: { TOKEN: 'sesame' } });
    expect(discovery.info.meta).toEqual(dialect);
    expect(await text('echo', { message: 'é', id: 9007199254740993n })).toBe('é');
    expect(server.requests.some(({ body }) => body.includes('"id":9007199254740993}'))).toBe(true);
    const sent = server.requests.map(({ headers }) => `${headers.authorization} ${headers['x-team']}`);
    expect([...new Set(sent)]).toEqual(['Bearer sesame blue']);
  });

  test('hears of a cancellation, even when the connection closes at once', async () => {
    const server = await start();
    const { text, connection } = await connectTo(server.url);
    const stop = new AbortController();
    await expect(text('hang', {}, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow('aborted');
    await connection.close();
    await expect.poll(() => server.events).toEqual(['cancelled']);
  });

  test('fails a call whose server goes away, without waiting for a timeout', async () => {
    const server = await start();
    const { text } = await connectTo(server.url);
    await expect(text('hang', {}, { onProgress: server.close })).rejects.toMatchObject({
      details: { delivery: 'unknown' },
    });
    await expect(text('echo')).rejects.toMatchObject({ code: 'unreachable', details: { delivery: 'not-sent' } });
  });
});

test.each([404, 400])('calls that find their session lost (%i) share one new session', async (lost) => {
  const server = await legacyHttp({ lost });
  const { text, connection } = await connectTo(server.url);
  await text('echo');
  server.sessions.clear();
  expect(await Promise.all(['a', 'b', 'c'].map((message) => text('echo', { message })))).toEqual(['a', 'b', 'c']);
  expect(server.sessions.size).toBe(1);
  await connection.close();
  expect(server.sessions.size).toBe(0);
});

test('reconnects only once for a call', async () => {
  const server = await legacyHttp({ guard: ({ body }) => (body.includes('tools/call') ? [404] : undefined) });
  const { text } = await connectTo(server.url);
  await expect(text('echo')).rejects.toThrow('keeps losing its session');
  expect(server.requests.filter(({ body }) => body.includes('tools/call'))).toHaveLength(2);
});

test('an SSE session that the server forgot is opened again', async () => {
  const server = await legacySse();
  const { text } = await connectTo(server.url);
  await text('echo');
  server.sessions.clear();
  expect(await text('echo', { message: 'back' })).toBe('back');
});

test('an older server that chokes on the new handshake is still reached', async () => {
  const server = await legacyHttp({ guard: ({ body }) => (body.includes('server/discover') ? [500] : undefined) });
  expect((await discover(server.url)).tools).toHaveLength(2);
});

test('2026-07-28: marked arguments go in headers too, and a changed list is announced', async () => {
  const [server, onToolsChanged] = [await modernHttp(), vi.fn()];
  const { text } = await connectTo(server.url, { onToolsChanged });
  expect([await text('route', { region: 'north' }), await text('route', { region: ' süd' })]).toEqual([
    'north',
    ' süd',
  ]);
  server.notify.toolsChanged();
  await expect.poll(() => onToolsChanged.mock.calls.length).toBe(1);
});

test('a busy server says how long to wait', async () => {
  const server = await modernHttp(({ body }) =>
    body.includes('tools/call') ? [429, '', { 'retry-after': '7' }] : undefined,
  );
  const { text } = await connectTo(server.url);
  await expect(text('echo')).rejects.toMatchObject({ details: { status: 429, retryAfterMs: 7000 } });
});

test.each([
  [[200, '<html></html>', { 'content-type': 'text/html' }], 'source_failed', /ends in \/mcp/],
  [[200, { hello: 'world' }], 'source_failed', /ends in \/mcp/],
  [[404], 'source_failed', /ends in \/mcp/],
  [[401], 'auth_failed', /toolfold login test http/],
])('a URL that answers %j is refused with the fix', async (answer, code, hint) => {
  const { url } = await loopback(() => answer);
  await expect(discover(url)).rejects.toMatchObject({ code, details: { hint: expect.stringMatching(hint) } });
});

test('credentials do not follow a redirect to another origin', async () => {
  const other = await modernHttp();
  const { url } = await loopback(() => [307, '', { location: other.url }]);
  await expect(discover(url, { config: { headers: { 'X-Key': 'sesame' } } })).rejects.toThrow('HTTP 307');
  expect(other.requests).toEqual([]);
});

test('a cancelled call leaves no stream open', async () => {
  const server = await legacyHttp();
  const { text } = await connectTo(server.url);
  const stop = new AbortController();
  await expect(text('hang', {}, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow('aborted');
  await expect.poll(() => server.events).toEqual(['cancelled']);
  await expect.poll(() => server.unanswered.size).toBe(0);
});

test('an event that never ends is refused at the limit', async () => {
  const megabyte = Buffer.alloc(2 ** 20, 'x');
  const flood = (response) => {
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: ');
    Readable.from(Array(200).fill(megabyte)).pipe(response);
    return true;
  };
  const server = await legacyHttp({
    guard: ({ body }, response) => (body.includes('"hang"') ? flood(response) : undefined),
  });
  const { text } = await connectTo(server.url);
  await expect(text('hang')).rejects.toMatchObject({ code: 'too_large' });
  expect(await text('echo', { message: 'next' })).toBe('next');
});

test.each([
  ['application/json', (json) => json],
  ['text/event-stream', (json) => `: hello\r\nevent: message\r\ndata: ${json}\r\n\r\n`],
])('a long integer in %s keeps its digits, and the call carries its request id', async (type, framed) => {
  const result = '{"content":[],"structuredContent":{"é":[-9007199254740993,"9007199254740993"]}}';
  const guard = ({ body }) => {
    if (!body.includes('tools/call')) return undefined;
    return [200, framed(`{"jsonrpc":"2.0","id":${JSON.parse(body).id},"result":${result}}`), { 'content-type': type }];
  };
  const server = await legacyHttp({ guard });
  const { call } = await connectTo(server.url);
  const { structuredContent } = await call('echo', {}, { requestId: 'r1', traceparent: 't1' });
  expect(structuredContent).toEqual({ é: [-9007199254740993n, '9007199254740993'] });
  const { headers } = server.requests.find(({ body }) => body.includes('tools/call'));
  expect(headers).toMatchObject({ 'x-request-id': 'r1', traceparent: 't1' });
});

test('a server that writes null for what is absent, and gives no version, is understood', async () => {
  const results = {
    initialize: {
      protocolVersion: '2025-06-18',
      capabilities: { tools: {}, prompts: null },
      serverInfo: { name: 'a' },
    },
    'tools/list': { tools: [{ name: 'void', inputSchema: { type: 'object' } }] },
    'tools/call': null,
  };
  const event = (message) => `data: ${JSON.stringify({ jsonrpc: '2.0', ...message })}\n\n`;
  const server = await loopback(({ body }) => {
    const { id, method, params } = JSON.parse(body || '{}');
    if (!(method in results)) return [method?.startsWith('notifications/') ? 202 : 405];
    const report = { progressToken: params._meta?.progressToken, progress: 1, total: null };
    const progress = method === 'tools/call' ? event({ method: 'notifications/progress', params: report }) : '';
    return [
      200,
      progress + event({ id, result: results[method], error: null }),
      { 'content-type': 'text/event-stream' },
    ];
  });
  const onProgress = vi.fn();
  const { call } = await connectTo(server.url);
  expect(await call('void', {}, { onProgress })).toEqual({ content: [] });
  expect(onProgress).toHaveBeenCalledOnce();
});
