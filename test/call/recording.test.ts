import path from 'node:path';
import { expect, test } from 'vitest';
import { openGateway } from '../../dist/index.js';
import { listing, served } from '../support/api.ts';
import { workspace } from '../support/cli.ts';
import { connect } from '../support/mcp/clients.ts';
import { scripted } from '../support/mcp/servers.ts';
import { groupOf, modelServer, setModels } from '../support/models.ts';

const counting = () =>
  served(
    listing('region'),
    ({ number, headers }) => [200, { number, echo: headers.authorization }],
    ['--bearer-env', 'KEY'],
    {
      KEY: 'planted-secret',
    },
  );
const RECORD = ['--record', 'calls.jsonl'];
const REPLAY = ['--replay', 'calls.jsonl'];

test('a recording is stable text with no secret, and replays with no server or secret', async () => {
  const api = await served(listing(), ({ headers }) => [200, headers.authorization], ['--bearer-env', 'KEY'], {
    KEY: 'planted-secret',
  });
  for (const file of ['calls.jsonl', 'again.jsonl']) await api.text('call', 'rows', '--record', file);
  expect(api.read('again.jsonl')).toBe(api.read('calls.jsonl'));
  expect(api.read('calls.jsonl')).not.toContain('planted-secret');
  const { code } = await api.runWith({ env: { KEY: undefined } }, 'call', 'rows', ...REPLAY);
  expect([code, api.requests.length]).toEqual([0, 2]);
});

test('a replay still applies rules, and shows the nearest call to one that it lacks', async () => {
  const api = await counting();
  await api.text('call', 'rows', 'region=north', ...RECORD);
  const { code, error } = await api.outcome('call', 'rows', 'region=south', ...REPLAY);
  expect([code, error.code, error.message]).toEqual([1, 'not_recorded', expect.stringContaining('north')]);
  await api.text('govern', 'rows', '--confirm');
  expect((await api.run('call', 'rows', 'region=north', ...REPLAY)).code).toBe(4);
});

test('processes record into one file at once, and a damaged line is named', async () => {
  const api = await counting();
  await Promise.all([1, 2, 3, 4].map((region) => api.spawned.text('call', 'rows', `region=${region}`, ...RECORD)));
  expect(api.read('calls.jsonl').trim().split('\n')).toHaveLength(4);
  api.write('calls.jsonl', `\ufeff${api.read('calls.jsonl').replaceAll('\n', '\r\n')}`);
  await api.text('call', 'rows', 'region=3', ...REPLAY);
  api.write('calls.jsonl', `${api.read('calls.jsonl')}<<<<<<< HEAD\n`);
  expect((await api.outcome('call', 'rows', ...REPLAY)).error.message).toMatch(/calls\.jsonl is damaged at line 5/);
});

test('what serve recorded, the library replays in order, and starts no server', async () => {
  const w = workspace();
  const server = scripted();
  await w.text('add-mcp', 's', '--', ...server.command);
  await w.text('mode', 'full');
  const { text } = await connect(w, { sdk: '1.x', flags: RECORD });
  expect([await text('s_count'), await text('s_count')]).toEqual(['1', '2']);
  const gateway = await openGateway({ workspace: w.dir, replay: path.join(w.dir, 'calls.jsonl') });
  const count = async () => (await gateway.reply({ name: 's_count' })).text;
  expect([await count(), await count(), server.pids().length]).toEqual(['1', '2', 2]);
  await gateway.close();
});

test('a whole task replays with no model, also where the model reads on in a stored result', async () => {
  const api = await served(listing(), () => [200, Array.from({ length: 5000 }, (_, id) => ({ id }))]);
  const storedIn = ({ messages }) => /r[0-9a-f]{12}/.exec(messages.at(-1).content)[0];
  const model = await modelServer(
    'openai',
    { calls: [['call_api', { api_name: 'api_rows' }]] },
    (body) => ({ calls: [['call_api', { result_id: storedIn(body), select: 'length(@)' }]] }),
    { text: 'There are 5000.' },
  );
  setModels(api, { default: groupOf(model.provider) });
  await api.text('ask', 'Count the rows', ...RECORD);
  setModels(api, undefined);
  const { answer, steps } = await api.json('ask', 'Count the rows', ...REPLAY);
  expect([answer, api.requests.length, model.requests.length]).toEqual(['There are 5000.', 1, 3]);
  expect(steps.map(({ isError }) => Boolean(isError))).toEqual([false, false]);
  expect((await api.outcome('ask', 'Count again', ...REPLAY)).error.code).toBe('not_recorded');
});

test('eval --live records the calls with the turns', async () => {
  const api = await counting();
  const model = await modelServer('openai', { calls: [['call_api', { api_name: 'api_rows' }]] }, { text: 'Done' });
  setModels(api, { default: groupOf(model.provider) });
  api.write('tasks.json', { tasks: [{ task: 'List the rows', expect: [{ tool: 'api_rows' }] }] });
  await api.text('eval', 'tasks.json', '--stage', 'full', '--live', '--record', 'run.json');
  await api.text('eval', 'tasks.json', '--live', '--replay', 'run.json', '--min-success', '100');
  expect([api.requests.length, model.requests.length]).toEqual([1, 2]);
});
