import fc from 'fast-check';
import { expect, test } from 'vitest';
import { portableKey, restoreArguments } from '../../src/schema/portable.ts';
import { lookupIn, none, object, ref, string } from '../support/schemas.ts';

test('any keys become portable ones that map back', () => {
  fc.assert(
    fc.property(fc.uniqueArray(fc.string({ unit: 'binary', maxLength: 80 })), (keys) => {
      const from = (entry) => Object.fromEntries(keys.map(entry));
      for (const key of keys) expect(portableKey(key)).toMatch(/^[A-Za-z_]\w{0,63}$/);
      const sent = from((key, at) => [portableKey(key), at]);
      expect(restoreArguments(object(from((key) => [key, {}])), none, sent)).toEqual(from((key, at) => [key, at]));
    }),
    { seed: 11 },
  );
});

test('keys and enum values map back inside references, arrays and unions', () => {
  const Row = { anyOf: [string, object({ 'a b': { enum: [1, null, '', true] } })] };
  const sent = { rows: ['1', ...['1', 'null', '""', 'true'].map((value) => ({ [portableKey('a b')]: value }))] };
  expect(restoreArguments(object({ rows: { type: 'array', items: ref('Row') } }), lookupIn({ Row }), sent)).toEqual({
    rows: ['1', { 'a b': 1 }, { 'a b': null }, { 'a b': '' }, { 'a b': true }],
  });
});

test('what is valid as it stands is left alone', () => {
  const schema = object({ 'a b': string, both: { enum: [1, '1'] }, open: { anyOf: [{ enum: [1] }, string] } });
  const args = { 'a b': 'x', [portableKey('a b')]: 'y', both: '1', open: '1', constructor: { a: '1' } };
  expect(restoreArguments(schema, none, args)).toBe(args);
});
