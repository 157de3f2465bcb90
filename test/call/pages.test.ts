import { expect, test } from 'vitest';
import { content, listing, object, openapi, operation, queryOf, served, TEXT } from '../support/api.ts';
import { loopback } from '../support/http.ts';

const ROWS = Array.from({ length: 25 }, (_, id) => ({ id }));
const IDS = ROWS.map(({ id }) => id);
const from = (start = 0) => ROWS.slice(+start, +start + 10);
const page = (number = 1) => from((number - 1) * 10);
const after = (start, value) => (+start < 20 ? value(+start + 10) : undefined);
const serving = (names, reply, ...rest) =>
  served(listing(...names), (request) => reply(queryOf(request), `http://${request.headers.host}`, request), ...rest);

const linked = ({ page: number = 1 }, origin) => [
  200,
  page(number),
  number < 3 ? { link: `<${origin}/rows?page=${+number + 1}>; rel="next", <${origin}/rows?page=3>; rel="last"` } : {},
];

// biome-ignore format: one way of paging a line
test.each([
  ['Link', ['page'], '', linked],
  ['Link to a parameter that the document lacks', [], '', linked],
  ['OData', [], 'value', ({ $skiptoken: at = 0 }, origin) => [200, { value: from(at), '@odata.nextLink': after(at, (next) => `${origin}/rows?$skiptoken=${next}`) }]],
  ['Django REST framework', ['offset'], 'results', ({ offset = 0 }, origin) => [200, { count: 25, next: after(offset, (next) => `${origin}/rows?offset=${next}`) ?? null, results: from(offset) }]],
  ['Twilio', ['Page'], 'calls', ({ Page = 0 }) => [200, { calls: from(Page * 10), next_page_uri: Page < 2 ? `/rows?Page=${+Page + 1}&PageToken=t` : null }]],
  ['Slack', ['cursor'], 'members', ({ cursor = 0 }) => [200, { members: from(cursor), response_metadata: { next_cursor: after(cursor, String) ?? '' } }]],
  ['Google', ['pageToken'], 'files', ({ pageToken = 0 }) => [200, { files: from(pageToken), nextPageToken: after(pageToken, String) }]],
  ['Kubernetes', ['continue'], 'items', ({ continue: at = 0 }) => [200, { metadata: { continue: after(at, String) }, items: from(at) }]],
  ['Asana', ['offset'], 'data', ({ offset = 'x0' }) => [200, { data: from(offset.slice(1)), next_page: after(offset.slice(1), (next) => ({ offset: `x${next}` })) ?? null }]],
  ['Box', ['marker'], 'entries', ({ marker = 0 }) => [200, { entries: from(marker), next_marker: after(marker, String) ?? null }]],
  ['Stripe', ['starting_after'], 'data', ({ starting_after: last = -1 }) => [200, { data: from(+last + 1), has_more: last < 19 }]],
  ['an offset with a total', ['startAt'], 'issues', ({ startAt }) => [200, { total: 25, issues: from(startAt) }]],
  ['a page number with a total in a header', ['page'], '', ({ page: number }) => [200, page(number), { 'x-total-count': '25' }]],
  ['a page number with a count of pages', ['page'], 'rows', ({ page: number }) => [200, { rows: page(number), total_pages: 3 }]],
])('pages are joined by %s, and each names the next', async (_, names, items, reply) => {
  const api = await serving(names, reply);
  const all = await api.json('call', 'rows', '--pages', 'all', '--select', `${items}[].id`);
  expect([all.result, all.pages, all.next, api.requests.length]).toEqual([IDS, { count: 3, complete: true }, undefined, 3]);
  const { next } = await api.json('call', 'rows');
  const second = await api.json('call', 'rows', '--args', JSON.stringify(next.args), '--select', `${items}[0].id`);
  expect(second.result).toBe(10);
});

test('--pages N stops there and says how to go on, and --jsonl prints one item a line', async () => {
  const api = await serving(['page'], linked);
  const two = await api.json('call', 'rows', '--pages', '2');
  expect([two.result.length, two.pages.complete, two.next]).toEqual([20, false, { args: { page: '3' } }]);
  expect(await api.text('call', 'rows', '--pages', 'all', '--jsonl')).toBe(
    ROWS.map((row) => `${JSON.stringify(row)}\n`).join(''),
  );
  expect((await api.run('call', 'rows')).stderr).toContain(`--args '{"page":"2"}'`);
});

test('a model counts over every page in one call, and is told of a next page', async () => {
  const api = await serving(['page'], linked);
  expect(JSON.parse(await api.play('call_api', { api_name: 'api_rows', pages: 'all', select: 'length(@)' }))).toEqual({
    _pages: 'All 3 pages.',
    result: 25,
  });
  expect(JSON.parse(await api.text('call', 'rows', '--llm'))._next).toEqual({ args: { page: '2' } });
});

test('another origin is never followed, and a cursor that comes again ends the list', async () => {
  const other = await loopback();
  const away = await serving([], () => [200, from(), { link: `<${other.url}/rows>; rel="next"` }]);
  const { pages } = await away.json('call', 'rows', '--pages', 'all');
  expect([pages.complete, pages.reason, other.requests]).toEqual([
    false,
    expect.stringContaining('another origin'),
    [],
  ]);
  const stuck = await serving(['cursor'], (_, __, { number }) => [200, { rows: from(number), next_cursor: 'same' }]);
  expect([(await stuck.json('call', 'rows', '--pages', 'all')).pages.complete, stuck.requests.length]).toEqual([
    false,
    2,
  ]);
});

test('a page that fails keeps those before it, for a script and for a model', async () => {
  const api = await serving(['page'], (query, origin) => (query.page === '3' ? [400, {}] : linked(query, origin)));
  const failed = await api.outcome('call', 'rows', '--pages', 'all');
  expect([failed.code, failed.result.length, failed.next]).toEqual([1, 20, { args: { page: '3' } }]);
  const reply = JSON.parse((await api.run('call', 'rows', '--pages', 'all', '--llm')).stdout);
  expect([reply._incomplete, reply.result.length]).toEqual([expect.stringMatching(/Only 2 pages.*_next/), 20]);
});

test('a write is not repeated, until its user says that it only reads', async () => {
  const document = openapi({
    '/find': { post: operation('find', { requestBody: content(object({ cursor: TEXT })) }) },
  });
  const api = await served(document, ({ body }) => {
    const { cursor = 0 } = JSON.parse(body || '{}');
    return [200, { rows: from(cursor), next_cursor: after(cursor, String) }];
  });
  expect((await api.json('call', 'find', '--pages', 'all')).pages).toMatchObject({ count: 1, complete: false });
  await api.text('govern', 'find', '--risk', 'read');
  expect((await api.json('call', 'find', '--pages', 'all')).result.rows).toEqual(ROWS);
});

test('govern --paging states a way that cannot be worked out', async () => {
  const api = await serving(['resume'], ({ resume = 0 }) => [
    200,
    { rows: from(resume), bookmark: after(resume, String) },
  ]);
  await api.text(
    'govern',
    'rows',
    ...['by=cursor', 'argument=resume', 'field=bookmark'].flatMap((pair) => ['--paging', pair]),
  );
  expect((await api.json('call', 'rows', '--pages', 'all')).result.rows).toEqual(ROWS);
  expect((await api.run('govern', 'rows', '--paging', 'by=magic')).stderr).toContain('"by" is wrong');
});

test('the next page shows no fixed argument, and an unknown $page reaches nothing', async () => {
  const api = await serving(['cursor', 'team'], () => [200, { rows: from(), next_cursor: 'b' }]);
  await api.text('govern', 'rows', '--fix', 'team=red');
  expect((await api.json('call', 'rows')).next).toEqual({ args: { cursor: 'b' } });
  const { error } = await api.outcome('call', 'rows', '--args', JSON.stringify({ $page: `${api.url}/admin` }));
  expect([error.code, api.requests.length]).toEqual(['not_found', 1]);
});

test('in the REPL, next gets the next page and $_ is the last result', async () => {
  const api = await serving(['page'], linked);
  const { stdout } = await api.runWith(
    { input: 'call rows --select [0].id\nnext --select [0].id\n$_[2].id\ncall rows page=$_[0].id --select length(@)' },
    'repl',
  );
  expect([stdout, api.requests.at(-1).url]).toEqual(['0\n10\n12\n0\n', '/rows?page=10']);
});
