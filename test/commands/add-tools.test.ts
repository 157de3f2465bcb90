import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot, workspace } from '../support/cli.ts';
import { loopback } from '../support/http.ts';

const fixture = (name) => fs.readFileSync(fromRoot('test/commands/fixtures', name), 'utf8');

test('a declared HTTP tool runs, and a skill runs through it', async () => {
  const server = await loopback(() => [200, { total: 2, books: ['A', 'B'], took: 1 }]);
  const w = workspace({ LIBRARY_TOKEN: 'planted-token' });
  const file = w.write('library.yaml', fixture('library.yaml').replace('http://127.0.0.1:8080', server.url));
  expect(await w.json('add-tools', file)).toMatchObject({
    source: 'library',
    toolCount: 1,
    stage: 'FULL',
    warnings: [],
  });
  const { result } = await w.json('call', 'library_find_books', '--args', '{"words": ["green", "\\"tea\\""]}');
  expect(result).toEqual({ total: 2, books: ['A', 'B'] });
  await w.text('add-skills', w.write('reports.yaml', fixture('shelf-report.yaml')));
  const report = await w.json('call', 'shelf_report', 'subject=tea');
  expect(report.result).toBe('2 books on tea');

  expect(server.requests.map(({ body }) => JSON.parse(body))).toEqual([
    { q: 'green "tea"', max: 5 },
    { q: 'tea', max: 8 },
  ]);
  expect(server.requests[1].headers).toMatchObject({
    authorization: 'Bearer planted-token',
    'x-request-id': report.requestId,
  });
  expect(JSON.stringify(w.files())).not.toContain('planted-token');
});

test('single tools are appended and removed, and a bad file changes nothing', async () => {
  const w = workspace();
  const list = (...names) => ({ tools: names.map((name) => ({ name })) });
  const count = async (...args) => (await w.json('add-tools', ...args, '--name', 's', '--append')).toolCount;
  expect(await count(w.write('one.json', list('a', 'b')), '--prefix', 'p')).toBe(2);
  expect(await count(w.write('two.json', list('c')))).toBe(3);
  expect(await w.json('remove', 's', '--tool', 'p_a')).toMatchObject({ tools: ['a'] });
  await w.text('refresh');
  expect((await w.json('list')).tools.map(({ name }) => name)).toEqual(['p_b', 'p_c']);

  w.write('bad.yaml', 'name: d');
  const before = w.read('toolfold.json');
  expect(await w.outcome('add-tools', 'bad.yaml', '--name', 's', '--append')).toMatchObject({ code: 2 });
  expect(w.read('toolfold.json')).toBe(before);
  expect(await count('one.json')).toBe(3);
});

test('a module that logs and keeps a timer neither spoils the output nor holds the command', async () => {
  const w = workspace().spawned;
  const code =
    "setInterval(() => {}, 99); export const t = { description: 'T', handler() { console.log('noise'); return 1 } };";
  await w.text('add-tools', w.write('m.mjs', code));
  const { stdout, stderr } = await w.run('call', 't', '--json');
  expect([JSON.parse(stdout).result, stderr]).toEqual([1, 'noise\n']);
});

test('the sample tools run', async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const graph = await loopback(({ body }) => [200, { data: { __type: JSON.parse(body).variables } }]);
  const w = workspace({ SHOP_URL: shop.url, GRAPHQL_URL: graph.url });
  expect((await w.json('add-tools', fromRoot('samples/declared'))).toolCount).toBe(5);
  const result = async (...args) => (await w.json('call', ...args)).result;
  expect(await result('find_products', 'words=tea')).toEqual([{ name: 'Green tea', stock: 12 }]);
  expect(await result('describe_type')).toEqual({ name: 'Query' });
  expect(await result('count_words', 'text=a cup of tea', 'shortest=3')).toEqual({ words: 2, lines: 1 });
});

test('appends that run at once all land', async () => {
  const w = workspace();
  const append = (name) =>
    w.spawned.text('add-tools', w.write(`${name}.json`, { tools: [{ name }] }), '--name', 's', '--append');
  await Promise.all(['a', 'b', 'c'].map(append));
  expect((await w.json('list')).tools.map(({ name }) => name).sort()).toEqual(['s_a', 's_b', 's_c']);
});
