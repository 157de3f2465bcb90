import { expect, test } from 'vitest';
import * as z from 'zod';
import { workspace } from '../support/cli.ts';
import { ECHO, NOTES, namesIn, open, SHOP } from './support.ts';

test('a function tool is added, replaced and removed at run time', async () => {
  const gateway = await open();
  expect(await gateway.addTool(ECHO)).toBe('echo');
  expect(await gateway.call('echo', { text: 'a' })).toMatchObject({ ok: true, result: 'a' });
  await gateway.addTool({ ...ECHO, handler: ({ text }, { context }) => text + context.user });
  expect((await gateway.call('echo', { text: 'a' }, { context: { user: 'b' } })).result).toBe('ab');
  await gateway.removeTool('ECHO');
  expect(await gateway.view()).toMatchObject({ instruction: '', tools: [] });
  expect((await gateway.call('echo', { text: 'a' })).error.code).toBe('unknown_tool');
});

test('tools that are added at once all land, and can be searched and described', async () => {
  const gateway = await open();
  const inputSchema = z.object({ city: z.string() });
  const names = await Promise.all([
    gateway.addTool(ECHO),
    gateway.addTool({ name: 'get.weather', description: 'Forecast', inputSchema, handler() {} }, { source: 'sky' }),
    gateway.addTools(['__proto__', 'b'].map((name) => ({ ...ECHO, name, exposure: 'hidden' }))),
  ]);
  expect(names.slice(0, 2)).toEqual(['echo', 'sky_get_weather']);
  expect((await gateway.list()).map(({ name }) => name)).toEqual(['echo', 'sky_get_weather']);
  expect((await gateway.search('forecast')).results[0].name).toBe('sky_get_weather');
  expect((await gateway.detail('get.weather')).inputSchema.required).toEqual(['city']);
});

test('a tool that is refused changes nothing', async () => {
  const gateway = await open({ config: { sources: { shop: SHOP } } });
  const before = await gateway.view();
  const refusals = [
    [gateway.addTools([ECHO, { name: 'b', description: 'B' }]), /"handler" is missing/],
    [gateway.addTool({ ...ECHO, exposure: 'loud' }), /"exposure" is wrong/],
    [gateway.addTool({ ...ECHO, name: 'shop_get_order' }), /same name as a tool of shop/],
    [gateway.addTool({ ...ECHO, name: 'call_tool' }), /a proxy tool/],
    [gateway.addTool(ECHO, { source: 'Shop' }), /a source named shop/],
    [gateway.removeTool('shop_get_order'), /not a function tool/],
    [gateway.addSource('api', { kind: 'openapi', locaton: 'x' }), /"locaton" is not a known key/],
    [gateway.addSource('files', { kind: 'declared' }), /has no paths/],
  ];
  await Promise.all(refusals.map(([refused, message]) => expect(refused).rejects.toThrow(message)));
  expect(await gateway.view()).toEqual(before);
});

test('over a workspace, sources are saved, and function tools are not but outlast a reload', async () => {
  const w = workspace();
  const gateway = await open({ workspace: w.dir });
  await gateway.addTool(ECHO);
  expect(w.files()).toEqual({});
  expect(await gateway.addSource('shop', SHOP)).toMatchObject({ source: 'shop', replaced: false, stage: 'SUMMARY' });
  expect(w.config().sources.shop.location).toMatch(/^\.\.\//);
  expect((await gateway.refresh()).map(({ error }) => error)).toEqual([undefined, undefined]);
  expect((await gateway.search('text back')).results[0].name).toBe('echo');
  expect(Object.entries(w.files()).join()).not.toMatch(/Give the text back|functions/);
  expect(Object.keys(w.config().sources)).toEqual(['shop']);

  await w.text('remove', 'shop');
  await expect.poll(() => namesIn(gateway)).toEqual(['echo']);
  expect((await gateway.call('echo', { text: 'still' })).result).toBe('still');
});

test('a saved source that takes the name of a function source is kept by later saves', async () => {
  const w = workspace();
  const [first, second] = [await open({ workspace: w.dir }), await open({ workspace: w.dir })];
  await first.addTool(ECHO, { source: 'shop' });
  await second.addSource('shop', SHOP);
  const saved = w.config().sources.shop;
  await first.addSource('other', SHOP);
  expect(w.config().sources.shop).toEqual(saved);
  expect((await first.call('shop_echo', { text: 'a' })).ok).toBe(true);
});

test('a run keeps its view, and refuses a tool that was removed', async () => {
  const gateway = await open();
  await gateway.addTools([ECHO, { ...ECHO, name: 'kept' }]);
  const run = await gateway.startRun();
  await gateway.addTool({ ...ECHO, name: 'later' });
  await gateway.removeTool('echo');
  expect(await namesIn(run)).toEqual(['echo', 'kept']);
  const calls = await Promise.all(['kept', 'echo', 'later'].map((name) => run.call(name, { text: 'a' })));
  expect(calls.map(({ error }) => error?.code)).toEqual([undefined, 'unknown_tool', 'unknown_tool']);
  await run.end();
  await run.end();
  await expect(run.view()).rejects.toMatchObject({ code: 'not_found' });
});

test('a closed gateway starts nothing', async () => {
  const gateway = await open();
  const adding = expect(gateway.addSource('notes', NOTES)).rejects.toMatchObject({ code: 'cancelled' });
  await gateway.close();
  await adding;
  await expect(gateway.call('echo')).rejects.toThrow('The gateway is closed.');
});

test('wrong options are refused', async () => {
  const { dir } = workspace();
  await expect(open({ workspce: dir })).rejects.toThrow('"workspce" is not a known key');
  await expect(open({ workspace: `${dir}/none` })).rejects.toMatchObject({ code: 'no_workspace' });
  await expect(open({ workspace: dir, config: {} })).rejects.toThrow('not both');
  await expect(open({ config: { tokenBudget: -1 } })).rejects.toThrow('tokenBudget');
  const gateway = await open();
  expect(() => gateway.scope({ readonly: true })).toThrow('"readonly" is not a known key');
});
