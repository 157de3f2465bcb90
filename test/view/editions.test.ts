import { expect, test } from 'vitest';
import { ProxyArguments } from '../../src/view/proxy-arguments.ts';
import { proxyViewTool } from '../../src/view/proxy-tools.ts';
import { catalogOf } from '../support/catalog.ts';

const proxy = {
  names: { api: 'count_apis', tool: 'count_tools' },
  description: () => ({ 1: 'Count.', 2: 'Count, by group.' }),
  arguments: () => ({
    query: { schema: { type: 'string' }, required: true, description: { 2: 'Any words' } },
    group: { schema: { type: 'string' }, since: 2 },
  }),
};
const at = (edition) => catalogOf({}, { edition });

test('a workspace with no edition gets none of the later wording or arguments', () => {
  expect(proxyViewTool(at(undefined), proxy)).toEqual({
    name: 'count_apis',
    description: 'Count.',
    inputSchema: { type: 'object', properties: { query: { type: 'string' } }, required: ['query'] },
  });
  expect(new ProxyArguments(at(undefined), proxy, { group: 'a' }).text('group')).toBeUndefined();
});

test('edition 2 gets them', () => {
  const { description, inputSchema } = proxyViewTool(at(2), proxy);
  expect(description).toBe('Count, by group.');
  expect(inputSchema.properties).toEqual({
    query: { type: 'string', description: 'Any words' },
    group: { type: 'string' },
  });
  expect(new ProxyArguments(at(2), proxy, { group: 'a' }).text('group')).toBe('a');
});
