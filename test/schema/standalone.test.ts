import fc from 'fast-check';
import { expect, test } from 'vitest';
import { standalone } from '../../src/schema/standalone.ts';
import { doubling, judge, lookupIn, none, object, ref, schemaGraph, smallValue, string } from '../support/schemas.ts';

const input = (schema, shared = {}) => standalone(schema, lookupIn(shared), 'input');

test('a reference is written out, under the description of the place that uses it', () => {
  const schema = object({ a: { ...ref('Id'), description: 'Here' }, b: ref('Id'), c: ref('Gone') });
  expect(input(schema, { Id: { ...string, description: 'An id' } })).toEqual(
    object({ a: { ...string, description: 'Here' }, b: { ...string, description: 'An id' }, c: {} }),
  );
});

test('allOf is merged, to the tighter of each limit', () => {
  const Base = object({ id: string, size: { type: 'number', maximum: 9, minimum: 1 } }, 'id');
  const schema = { allOf: [ref('Base'), object({ size: { type: 'integer', maximum: 20, minimum: 2 } }, 'size')] };
  expect(input(schema, { Base })).toEqual(
    object({ id: string, size: { type: 'integer', maximum: 9, minimum: 2 } }, 'id', 'size'),
  );
});

test('rules that cannot merge all stay', () => {
  expect(input({ allOf: [{ pattern: 'a' }, { pattern: 'b' }] })).toEqual({ pattern: 'a', allOf: [{ pattern: 'b' }] });
});

test('read-only fields are not asked for, and write-only ones are not shown in a response', () => {
  const shared = {
    Id: { ...string, readOnly: true },
    User: object({ id: ref('Id'), password: { ...string, writeOnly: true } }, 'id', 'password'),
  };
  const { properties } = input(object({ id: ref('Id'), body: ref('User') }), shared);
  expect(properties).toEqual({ id: string, body: object({ password: shared.User.properties.password }, 'password') });
  expect(standalone(ref('User'), lookupIn(shared), 'output')).toEqual(object({ id: shared.Id }, 'id'));
});

test('a cycle becomes $defs', () => {
  const Node = object({ next: ref('Node') });
  expect(input(object({ body: ref('Node') }), { Node })).toEqual({ ...object({ body: ref('Node') }), $defs: { Node } });
});

test('a subtype is not asked again which subtype it is', () => {
  const shared = {
    Pet: { ...object({ name: string }), oneOf: [ref('Cat'), ref('Dog')] },
    Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
    Dog: { allOf: [ref('Pet')] },
  };
  expect(input(ref('Cat'), shared)).toEqual(object({ name: string, lives: { type: 'integer' } }));
});

test('schemas that double at each level stay small', () => {
  expect(JSON.stringify(input(ref('S0'), doubling(200))).length).toBeLessThan(30_000);
});

test('a response stops at its budget and says so, and a long chain overflows no stack', () => {
  const chain = (name) => object({ next: ref(`S${Number(name.slice(1)) + 1}`) });
  const text = JSON.stringify(standalone(ref('S0'), chain, 'output'));
  expect(text.match(/"next"/g)).toHaveLength(2000);
  expect(text).toContain('Not expanded');
});

test('an expanded schema stands alone, and allows just what the original does', () => {
  const verdicts = new Set();
  const ajv = judge();
  fc.assert(
    fc.property(schemaGraph, fc.array(smallValue, { minLength: 20, maxLength: 20 }), ({ root, shared }, values) => {
      const expanded = input(root, shared);
      const [original, copy] = [ajv.compile({ ...root, $defs: shared }), ajv.compile(expanded)];
      expect(values.map((value) => copy(value))).toEqual(values.map((value) => original(value)));
      expect(JSON.stringify(expanded)).not.toContain('allOf');
      expect(standalone(root, lookupIn(structuredClone(shared)), 'input')).toEqual(expanded);
      expect(ajv.validateSchema(standalone(expanded, none, 'input'))).toBe(true);
      for (const value of values) verdicts.add(original(value));
    }),
    { seed: 5, numRuns: 100 },
  );
  expect(verdicts).toEqual(new Set([true, false]));
});
