import { expect, test } from 'vitest';
import { addShop, TASK } from '../real-model/shop.js';
import { fromRoot, workspace } from '../support/cli.ts';

// These turns are SmolLM2's own, through llama.cpp. When the view changes, run `.ci/real-model --record`.
const fixture = (name) => fromRoot('test/real-model/fixtures', name);

async function shop() {
  const w = workspace();
  await w.text(...addShop(fromRoot('samples/shop/openapi.yaml'), 'http://127.0.0.1:9'));
  return w;
}

test("a real model's task replays, with no model and no server", async () => {
  const { answer, steps } = await (await shop()).json('ask', TASK, '--flat', '--replay', fixture('ask.jsonl'));
  expect(steps).toMatchObject([{ tool: 'shop_get_order', arguments: { id: 7 }, isError: false }]);
  expect(answer).toContain('shipped');
});

test('its evaluation replays, with its wrong calls too, and gets the same score', async () => {
  const { stages } = await (await shop()).json(
    'eval',
    fixture('tasks.yaml'),
    '--stage',
    'flat,full,search',
    '--max-steps',
    '5',
    '--replay',
    fixture('eval.json'),
  );
  expect(stages.map(({ stage, passed }) => `${stage} ${passed}`)).toEqual(['FLAT 5', 'FULL 2', 'SEARCH 0']);
});
