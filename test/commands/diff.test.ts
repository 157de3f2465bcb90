import fs from 'node:fs';
import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';

const tool = (name, description, required = []) => ({
  name,
  description,
  inputSchema: { type: 'object', properties: { id: { type: 'string' } }, required },
});

test('diff shows what a refresh would change and saves nothing, and refresh says it in short', async () => {
  const w = workspace();
  const file = w.write('tools.json', { tools: [tool('a', 'Old words'), tool('b', 'Bee'), tool('c', 'Sea')] });
  await w.text('add-tools', file, '--name', 't');
  w.edit((config) => Object.assign(config, { dynamicThreshold: 3 }));
  expect(await w.text('diff')).toBe('t: no changes\n');

  w.write('tools.json', {
    tools: [tool('a', 'New\u200b words'), tool('b', 'Bee', ['id']), tool('d', 'Dee'), tool('e', 'Ee')],
  });
  const config = w.read('toolfold.json');
  const { before, after, ...diff } = await w.json('diff');
  expect(diff).toMatchObject({
    changed: true,
    breaking: true,
    sources: [{ added: [{ name: 't_d' }, { name: 't_e' }] }],
  });
  const effect = `View: FULL → SUMMARY, 3 → 4 tools, ${before.tokens} → ${after.tokens} tokens (+${after.tokens - before.tokens}).`;
  expect((await w.text('diff')).split('\n').slice(0, -2)).toEqual([
    't: 2 added, 1 removed, 2 changed (2 breaking)',
    '  - t_c (breaking)  Sea',
    '  ~ t_b (breaking)',
    '      input id is now required (breaking)',
    '  ~ t_a',
    '      the description changed:',
    '        - Old words',
    '        + New<U+200B> words',
    '  + t_d  Dee',
    '  + t_e  Ee',
    '',
    effect,
  ]);
  expect(await w.outcome('check', '--live')).toMatchObject({ code: 3, checks: [{ name: 'drift:t', actual: 5 }] });
  expect(w.read('toolfold.json')).toBe(config);

  const refreshed = await w.text('refresh');
  expect(refreshed).toContain('  ~ t_b (breaking): input id is now required\n');
  expect(refreshed).toContain(effect);
  expect((await w.json('mode')).tokens).toBe(after.tokens);

  fs.rmSync(file);
  expect(await w.outcome('diff')).toMatchObject({ code: 1, ok: false, sources: [{ source: 't', ok: false }] });
});
