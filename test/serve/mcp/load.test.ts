import { expect, test } from 'vitest';
import { refreshing, runLoad, savedList } from '../../bench/load.js';
import { workspace } from '../../support/cli.ts';
import { scripted } from '../../support/mcp/servers.ts';
import { serveHttp } from '../../support/serve.ts';

test('calls from 50 clients under refresh each reach the upstream server once, and get their own answer', async () => {
  const [w, upstream] = [workspace(), scripted()];
  await w.text('add-mcp', 's', '--', ...upstream.command);
  await w.text('add-tools', w.write('d.json', savedList(0)), '--name', 'd');
  await w.text('mode', 'full');
  const { url, request } = await serveHttp(w);
  const { lost, changes } = await runLoad(url, { clients: 50, calls: 1000, change: refreshing(w, url) });
  expect([lost, upstream.received('tools/call').length]).toEqual([0, 1000]);
  expect((await request('GET /v1/view')).tools[0].name).toBe(`d_tool_${changes}`);
});
