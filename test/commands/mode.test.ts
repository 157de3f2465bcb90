import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { workspace } from '../support/cli.ts';
import { apiWith, toolList } from '../support/inputs.ts';

const crates = (count) => Array.from({ length: count }, (_, index) => `weigh${index}`);

async function depot(count) {
  const w = workspace();
  await w.text('add-tools', w.write('in.json', toolList(...crates(count))), '--name', 'depot');
  return w;
}

test('mode gives the stage, the reason, the way to the next, and costs that equal the rendered views', async () => {
  const w = await depot(38);
  const mode = await w.json('mode');
  expect(mode).toMatchObject({
    stage: 'SUMMARY',
    toolCount: 38,
    reason: '38 tools: within listThreshold (40).',
    next: { stage: 'LIST', tools: 3 },
  });
  for (const [{ tokens }, ...flags] of [[mode], [mode.stages.FULL, '--stage', 'full'], [mode.flat, '--flat']]) {
    const { instruction, tools } = await w.json('render-instruction', ...flags);
    expect(tokens).toBe(countTokens(instruction) + countTokens(JSON.stringify(tools)));
  }
  expect(await w.text('mode')).toMatch(/^SUMMARY: [\d,]+ tokens, [\d.]+% fewer than with no gateway\./);
});

test('a budget folds further, one that nothing fits warns, and a pin beats it', async () => {
  const w = await depot(38);
  await w.text('config', 'set', 'tokenBudget', String((await w.json('mode')).stages.LIST.tokens));
  expect(await w.json('mode')).toMatchObject({ stage: 'LIST', decidedBy: 'budget' });
  await w.text('config', 'set', 'tokenBudget', '10');
  expect((await w.run('render-instruction')).stderr).toContain('No stage fits tokenBudget (10)');
  expect((await w.json('mode', 'FULL')).stage).toBe('FULL');
  expect((await w.json('mode', 'auto')).stage).toBe('SEARCH');
});

test('--source shows a part as if it were the whole', async () => {
  const w = await depot(38);
  await w.text('add-api', w.write('api.json', apiWith('ping')), '--name', 'web');
  const { stage, tools } = await w.json('render-instruction', '--source', 'web');
  expect([stage, tools.map(({ name }) => name)]).toEqual(['FULL', ['call_api']]);
  expect((await w.outcome('mode', '--source', 'nope')).code).toBe(2);
});

test('render-instruction prints the instruction, then the tool definitions', async () => {
  const w = await depot(9);
  const { instruction, tools } = await w.json('render-instruction');
  expect(await w.text('render-instruction')).toBe(`${instruction}\n\n${JSON.stringify(tools, null, 2)}\n`);
});

test('the same input renders the same bytes from any folder, order and locale', async () => {
  const rendered = async (LC_ALL, ...sources) => {
    const w = workspace({ LC_ALL, TZ: LC_ALL === 'C' ? 'UTC' : 'Asia/Tokyo' });
    for (const name of sources)
      await w.text('add-tools', w.write('in.json', toolList('Ib', 'ia', 'zz', 'ärm', 'Aa')), '--name', name);
    return [await w.text('render-instruction'), await w.text('render-instruction', '--flat')];
  };
  expect(await rendered('tr_TR.UTF-8', 'b', 'I', 'a')).toEqual(await rendered('C', 'a', 'I', 'b'));
});
