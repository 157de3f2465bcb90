import { describe, expect, test } from 'vitest';
import { PROXIES } from '../../src/gateway/proxies/proxies.ts';
import { planAt } from '../../src/view/plan.ts';
import { chooseStage } from '../../src/view/stage.ts';
import { renderView } from '../../src/view/view.ts';
import { catalogOf } from '../support/catalog.ts';

const crates = (count) =>
  Array.from({ length: count }, (_, index) => ({
    remoteName: `weigh${index}`,
    summary: `Tell how heavy crate ${index} is`,
    inputSchema: { type: 'object', properties: { tare_unit: { type: 'string' } } },
  }));
const depot = (count, config, settings) => catalogOf({ depot: { offers: crates(count), ...config } }, settings);
const viewAt = (catalog, layout) => renderView(catalog, planAt(catalog, layout, PROXIES));
const namesIn = ({ tools }) => tools.map(({ name }) => name);

describe('the stage', () => {
  const costs = { FULL: 900, SUMMARY: 500, LIST: 300, SEARCH: 320 };
  const foldOf = (catalog) => chooseStage(catalog, async (stage) => costs[stage]);

  test.each([
    ['openapi', [8, 9, 30, 31, 100, 101]],
    ['declared', [8, 9, 40, 41, 100, 101]],
  ])('follows the count of %s tools', async (kind, counts) => {
    const folds = await Promise.all(counts.map((count) => foldOf(depot(count, { kind }))));
    expect(folds.map(({ stage }) => stage)).toEqual(['FULL', 'SUMMARY', 'SUMMARY', 'LIST', 'LIST', 'SEARCH']);
    expect(folds[0].next).toEqual({ stage: 'SUMMARY', tools: 1 });
  });

  test('does not count direct or hidden tools', async () => {
    const tools = {
      weigh0: { exposure: 'direct' },
      weigh1: { exposure: 'hidden' },
      weigh2: { exposure: 'proxy-only' },
    };
    expect(await foldOf(depot(10, { tools }))).toMatchObject({ stage: 'FULL', toolCount: 8 });
  });

  test('folds further to fit a budget, takes the smallest if none fits, and yields to a pin', async () => {
    expect(await foldOf(depot(3, {}, { tokenBudget: 500 }))).toMatchObject({ stage: 'SUMMARY', decidedBy: 'budget' });
    expect(await foldOf(depot(3, {}, { tokenBudget: 10 }))).toMatchObject({
      stage: 'LIST',
      warning: expect.stringContaining('No stage fits'),
    });
    expect(await foldOf(depot(300, {}, { tokenBudget: 10, mode: 'full' }))).toMatchObject({
      stage: 'FULL',
      decidedBy: 'pin',
    });
  });
});

describe('the view', () => {
  test.each([
    ['FULL', ['call_api'], [true, true, true]],
    ['SUMMARY', ['get_api_detail', 'call_api'], [true, true, false]],
    ['LIST', ['search_apis', 'get_api_detail', 'call_api'], [true, false, false]],
    ['SEARCH', ['search_apis', 'get_api_detail', 'call_api'], [false, false, false]],
  ])('at %s gives %j', (stage, given, shown) => {
    const view = viewAt(depot(3, { kind: 'openapi' }), stage);
    expect(namesIn(view)).toEqual(given);
    expect(['depot_weigh2', 'crate 2', 'tare_unit'].map((text) => view.instruction.includes(text))).toEqual(shown);
  });

  test('in FULL gives tools as they are, but defines a proxy-only one in the instruction', () => {
    expect(namesIn(viewAt(depot(2), 'FULL'))).toEqual(['depot_weigh0', 'depot_weigh1']);
    const view = viewAt(depot(2, { tools: { weigh1: { exposure: 'proxy-only' } } }), 'FULL');
    expect(namesIn(view)).toEqual(['call_tool', 'depot_weigh0']);
    expect(view.instruction).toMatch(/depot_weigh1[\s\S]*tare_unit/);
  });

  test('gives a direct tool beside the proxy tools, and no proxy tools when nothing is folded', () => {
    const tools = { weigh0: { exposure: 'direct' } };
    expect(namesIn(viewAt(depot(2, { tools }), 'SEARCH'))).toEqual([
      'search_tools',
      'get_tool_detail',
      'call_tool',
      'depot_weigh0',
    ]);
    expect(namesIn(viewAt(depot(1, { tools }), 'SEARCH'))).toEqual(['depot_weigh0']);
  });

  test('of an empty catalog is empty', () => {
    expect(viewAt(catalogOf({}), 'FULL')).toEqual({ stage: 'FULL', instruction: '', tools: [] });
  });

  test('in SEARCH stays the same when a source gains a tool, and stays small with many sources', () => {
    expect(viewAt(depot(201), 'SEARCH')).toEqual(viewAt(depot(200), 'SEARCH'));
    const source = { offers: crates(1), info: { description: 'Long words '.repeat(90) } };
    const many = catalogOf(Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`s${index}`, source])));
    expect(viewAt(many, 'SEARCH').instruction.length).toBeLessThan(1000);
  });

  test.each(['FULL', 'SUMMARY', 'LIST', 'SEARCH', 'FLAT'])('at %s ignores the order of sources and tools', (layout) => {
    const [forwards, backwards] = [{ offers: crates(4) }, { offers: crates(4).reverse() }];
    expect(viewAt(catalogOf({ b: backwards, a: backwards }), layout)).toEqual(
      viewAt(catalogOf({ a: forwards, b: forwards }), layout),
    );
  });

  test("can carry the instruction in a proxy tool's description", () => {
    const carried = viewAt(depot(3, {}, { instructionIn: 'tool' }), 'LIST');
    expect(carried.instruction).toBe('');
    expect(carried.tools[0].description).toContain(viewAt(depot(3), 'LIST').instruction);
  });
});
