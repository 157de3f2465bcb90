import { expect, test } from 'vitest';
import { fromRoot, workspace } from '../support/cli.ts';
import { loopback } from '../support/http.ts';
import { apiWith } from '../support/inputs.ts';
import { serveHttp } from '../support/serve.ts';

test('a run keeps its view and tools through a refresh, but loses a tool that is hidden', async () => {
  const w = workspace();
  await w.text(
    'add-api',
    w.write('in.json', apiWith('weigh', 'lift')),
    '--name',
    'depot',
    '--base-url',
    (await loopback()).url,
  );
  const { request } = await serveHttp(w);
  const { run, view } = await request('POST /v1/runs', { flat: true });
  const callIn = async (query, tool) => (await request(`POST /v1/call${query}`, { tool })).status;

  w.write('in.json', apiWith('lift', 'stack'));
  await request('POST /v1/refresh');
  expect(await request(`GET /v1/view?run=${run}`)).toMatchObject(view);
  expect([
    await callIn(`?run=${run}`, 'weigh'),
    await callIn(`?run=${run}`, 'stack'),
    await callIn('', 'weigh'),
  ]).toEqual([200, 404, 404]);

  await w.text('govern', 'lift', '--exposure', 'hidden');
  await expect.poll(() => callIn('', 'lift')).toBe(404);
  expect(await callIn(`?run=${run}`, 'lift')).toBe(404);
  expect((await request(`POST /v1/reply?run=${run}`, { name: 'depot_lift' })).isError).toBe(true);
  expect((await request(`POST /v1/reply?run=${run}`, { name: 'depot_weigh' })).isError).toBe(false);
  expect(await w.text('trace', run)).toMatch(/depot_weigh.*stage FLAT/);

  await request(`DELETE /v1/runs/${run}`);
  expect(await request(`GET /v1/view?run=${run}`)).toMatchObject({ status: 404, error: { code: 'not_found' } });
});

test('with perRun, two runs never share a stateful server', async () => {
  const w = workspace();
  await w.text('add-mcp', 'notes', '--', process.execPath, fromRoot('samples/notes/server.js'));
  await w.text('config', 'set', 'sources.notes.perRun', 'true');
  const { request } = await serveHttp(w);
  const [first, second] = [(await request('POST /v1/runs')).run, (await request('POST /v1/runs')).run];
  await request(`POST /v1/call?run=${first}`, { tool: 'write_note', args: { title: 'mine', text: 'x' } });
  const titlesIn = async (run) =>
    (await request(`POST /v1/call?run=${run}`, { tool: 'list_notes' })).result.structuredContent.titles;
  expect([await titlesIn(first), await titlesIn(second)]).toEqual([['returns', 'mine'], ['returns']]);
});

test('an idle run expires', async () => {
  const w = workspace();
  w.write('toolfold.json', { version: 1 });
  const { request } = await serveHttp(w, '--run-idle', '1s');
  const { run } = await request('POST /v1/runs');
  await expect.poll(() => w.read('.toolfold/state/audit.jsonl')).toContain('"expired"');
  expect((await request(`GET /v1/view?run=${run}`)).status).toBe(404);
});
