import { expect, test } from 'vitest';
import { call } from '../../src/gateway/call-tool.ts';
import { Runs } from '../../src/gateway/runs/runs.ts';
import { apiGateway } from '../support/calls.ts';

test('trace lists calls with counts for each tool, and shows the steps of one', async () => {
  const { attempt, json, text, outcome } = await apiGateway(({ number }) => [number === 1 ? 503 : 200, {}]);
  const { requestId } = await attempt('read', { id: '7' });
  await attempt('read', { id: 'x' });
  await attempt('nothing');
  const { calls, tools } = await json('trace');
  expect(calls.map(({ error }) => error?.code)).toEqual([undefined, 'invalid_arguments', 'unknown_tool']);
  expect(tools).toMatchObject([{ tool: 'api_read', calls: 2, errors: 1 }]);
  expect(await text('trace', requestId.slice(0, 8))).toMatch(/repair +id.*try 1 +http_error.*wait.*try 2 +ok/s);
  expect(await outcome('trace', 'unknown')).toMatchObject({ code: 2, error: { code: 'not_found' } });
});

test('trace shows what a run was given, and then its calls', async () => {
  const { gateway, text, json } = await apiGateway();
  const runs = new Runs(gateway);
  const id = await runs.start();
  await runs.use(id, undefined, (scoped) => call(scoped, 'read', {}));
  await runs.end(id);
  expect((await json('trace')).runs).toMatchObject([{ run: id, outcome: 'ended' }]);
  expect(await text('trace', id)).toMatch(/stage FULL.*given: call_api.*api_read/s);
});
