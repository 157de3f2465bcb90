import fs from 'node:fs';
import { expect, test } from 'vitest';
import { fromRoot, workspace } from '../support/cli.ts';

// The fixture is as the first release wrote it. Never write it again: a new format needs a migration.
test('a workspace of format 1 opens whole, with its names, rules and requests', async () => {
  const w = workspace();
  fs.cpSync(fromRoot('test/workspace/fixtures/format-1'), w.dir, { recursive: true });
  const names = async (...options) => (await w.json('list', ...options)).tools.map(({ name }) => name);
  const ofDepot = ['depot_crates_update', 'depot_get_shelves_1973a9'];
  expect(await names()).toEqual([...ofDepot, 'do_greet', 'notes_read_note', 'web_ping']);
  expect(await names('--tenant', 'sales')).toEqual(ofDepot);

  const update = ['crates/update', 'id=7', 'tags=a', 'tags=b', 'body.grams=5'];
  expect((await w.json('call', ...update, '--dry-run')).request).toMatchObject({
    method: 'PUT',
    url: 'http://127.0.0.1:9/v1/crates/7?tags=a,b',
    headers: { authorization: 'Bearer ***' },
    body: '{"grams":5,"owner":"us"}',
  });
  expect((await w.outcome('call', ...update)).error.code).toBe('needs_confirmation');
  expect((await w.json('call', 'web_ping@1.0.0', '--dry-run')).request.url).toBe('http://127.0.0.1:9/ping');
});
