import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../samples/shop/server.js';
import { fromRoot, workspace } from '../support/cli.ts';

test('the sample skills chain the shop and the official memory server', async () => {
  const shop = await startShop();
  onTestFinished(shop.close);
  const w = workspace();
  await w.text('add-api', fromRoot('samples/shop/openapi.yaml'), '--name', 'shop', '--base-url', shop.url);
  const early = await w.outcome('add-skills', fromRoot('samples/skills'));
  expect(early).toMatchObject({ code: 2, error: { message: expect.stringContaining('mcp:memory:create_entities') } });

  const server = fromRoot('node_modules/@modelcontextprotocol/server-memory/dist/index.js');
  await w.text(
    'add-mcp',
    'memory',
    '--env',
    `MEMORY_FILE_PATH=${path.join(w.dir, 'graph.jsonl')}`,
    '--',
    process.execPath,
    server,
  );
  expect(await w.json('add-skills', fromRoot('samples/skills'))).toMatchObject({ source: 'skills', toolCount: 2 });
  expect((await w.json('call', 'order_summary', 'order_id=7')).result).toBe('The corner café ordered 2 x Green tea.');
  expect((await w.json('call', 'remember_order', 'order_id=8')).result).toEqual({ saved: 'Order 8', products: 1 });
  expect(w.read('graph.jsonl')).toContain('It holds Rye bread.');
});

test('a file of tools or of skills can hold several YAML documents', async () => {
  const ws = workspace();
  const tool = (name) => `{name: ${name}, description: Says, route: {connector: command, command: [node, -v]}}`;
  const skill = (id) => `{id: ${id}, description: Says, steps: [complete: ${id}]}`;
  ws.write('tools.yaml', `---\n${tool('a')}\n---\n- ${tool('b')}\n---\ntools: [${tool('c')}]\n---\n`);
  ws.write('skills.yaml', `${skill('d')}\n---\n${skill('e')}`);
  expect((await ws.outcome('add-tools', 'tools.yaml')).toolCount).toBe(3);
  await ws.text('add-skills', 'skills.yaml');
  expect((await ws.outcome('call', 'e')).result).toBe('e');
});
