import { expect, test } from 'vitest';
import { replay } from '../../src/tui/model/edits.ts';

const config = { version: 1, sources: { shop: { kind: 'openapi', tools: { ship: { exposure: 'hidden' } } } } };
const edit = (path, value) => ({ label: '', changes: [{ path, value }] });

test('unsetting a value removes the objects that it leaves empty, in a copy', () => {
  const draft = replay(config, [edit(['sources', 'shop', 'tools', 'ship', 'exposure'], undefined)]);
  expect(draft.sources).toEqual({ shop: { kind: 'openapi' } });
  expect(config.sources.shop.tools.ship.exposure).toBe('hidden');
});

test('an edit of a source that was removed meanwhile does not bring it back', () => {
  expect(replay(config, [edit(['sources', 'gone', 'enabled'], false)])).toBe(config);
});

test('a tool named __proto__ is a tool like any other', () => {
  const draft = replay(config, [edit(['sources', 'shop', 'tools', '__proto__', 'exposure'], 'direct')]);
  expect(Object.keys(draft.sources.shop.tools)).toEqual(['ship', '__proto__']);
  expect({}.exposure).toBeUndefined();
});
