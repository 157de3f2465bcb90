import { expect, test } from 'vitest';
import { KEYS } from '../../src/tui/keys/table.ts';

test('no key has two meanings at once', () => {
  const always = Object.values(KEYS)
    .flat()
    .filter(({ when }) => !when);
  const uses = always.flatMap(({ keys, modes }) => modes.flatMap((mode) => keys.map((key) => `${key} in ${mode}`)));
  expect(uses.filter((use, at) => uses.indexOf(use) !== at)).toEqual([]);
});
