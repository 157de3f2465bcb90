import { expect, test } from 'vitest';
import { Expiring } from '../../../src/serve/mcp/expiring.ts';

test('past its share a tenant loses its own value that is longest unused and not busy', () => {
  const dropped = [];
  const kept = new Expiring({
    idleMs: 60_000,
    most: 3,
    isBusy: (value) => value === 'busy',
    onDrop: (value) => dropped.push(value),
  });
  kept.add('blue', 'other', 'other');
  for (const value of ['busy', 'used', 'unused']) kept.add('red', value, value);
  kept.get('red', 'used');
  kept.add('red', 'new', 'new');
  expect([dropped, kept.get('blue', 'other'), kept.get('blue', 'new')]).toEqual([['unused'], 'other', undefined]);
});
