import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { apiWith } from '../support/inputs.ts';

async function staleness(w, ...flags) {
  const { code, checks } = await w.outcome('check', '--max-tokens', 9999, ...flags);
  return [code, ...checks.slice(1).map(({ status, findings }) => [status, ...findings].join(' '))];
}

test('an edit to a file that the document refers to warns, and a new layout of the same content does not', async () => {
  const w = workspace();
  const part = (name) => w.write('part.json', apiWith(name).paths[`/${name}`]);
  const document = { ...apiWith(), paths: { '/rows': { $ref: 'part.json' } } };
  part('rows');
  await w.text('add-api', w.write('api.json', document), '--name', 'd');
  w.write('api.json', `\ufeff${JSON.stringify(document, null, 4).replaceAll('\n', '\r\n')}`);
  expect(await staleness(w, '--fail-on-stale')).toEqual([0, 'passed']);

  part('lines');
  expect(await staleness(w)).toEqual([0, 'warned - d_rows (breaking) + d_lines']);
  expect((await staleness(w, '--fail-on-stale'))[0]).toBe(3);
  await w.text('refresh');
  expect(await staleness(w)).toEqual([0]);
});

test('a document that is not in the clone fails only when asked to', async () => {
  const w = workspace();
  await w.text('add-api', w.write('api.json', apiWith('rows')), '--name', 'd');
  fs.rmSync(path.join(w.dir, 'api.json'));
  expect(await staleness(w)).toEqual([0]);
  expect(await staleness(w, '--fail-on-stale')).toEqual([3, expect.stringContaining('api.json')]);
});

test('an edited module is noticed without being run', async () => {
  const w = workspace();
  const code = "export const ping = { description: 'Ping', handler: () => 1 };\n";
  await w.text('add-tools', w.write('tools.mjs', code), '--name', 't');
  w.write('tools.mjs', code.replace('\n', '\r\n'));
  expect(await staleness(w, '--fail-on-stale')).toEqual([0, 'passed']);
  w.write('tools.mjs', `${code}throw new Error('It ran.');`);
  expect(await staleness(w)).toEqual([0, 'warned tools.mjs has changed']);
});
