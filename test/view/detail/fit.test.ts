import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mostTokens } from '../../../src/view/detail/fit.ts';
import { loadCounter } from '../../../src/view/tokens.ts';

const count = await loadCounter();
const LETTERS = [...'abcdefghilmnoprstuvwy'];

test('any two characters of a word are one token, which the bound rests on', () => {
  const pairs = [' ', ...LETTERS].flatMap((first) => LETTERS.map((second) => first + second));
  expect(pairs.filter((pair) => count(pair) > 1)).toEqual([]);
});

test('the bound is never below the count', () => {
  const unit = fc.constantFrom(..."qzvwgyslQ'  \n._1é語😀");
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 8 }), (text) => {
      expect(mostTokens(text)).toBeGreaterThanOrEqual(count(text));
    }),
    { seed: 13, numRuns: 5000 },
  );
});
