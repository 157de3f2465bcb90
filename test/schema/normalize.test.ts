import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ONE_SCHEMA, SCHEMA_LIST, SCHEMA_MAP } from '../../src/schema/keywords.ts';
import { adoptInputSchema, adoptSchema, normalizeSchema } from '../../src/schema/normalize.ts';
import { standalone } from '../../src/schema/standalone.ts';
import { validate } from '../../src/schema/validate.ts';
import { CLEANERS } from '../../src/schema/values.ts';
import { judge, none, object, ref, string } from '../support/schemas.ts';

const normalize = (raw) => normalizeSchema(raw, { ref });

test.each([
  ['nullable', { type: 'string', nullable: true }, { type: ['string', 'null'] }],
  ['x-nullable', { type: 'string', 'x-nullable': true }, { type: ['string', 'null'] }],
  ['nullable without a type', { nullable: true }, {}],
  ['a nullable enum', { enum: ['a'], nullable: true }, { enum: ['a', null] }],
  [
    'a nullable reference',
    { $ref: 'A', nullable: true, title: 'T' },
    { anyOf: [ref('A'), { type: 'null' }], title: 'T' },
  ],
  ['a boolean exclusiveMinimum', { minimum: 1, exclusiveMinimum: true }, { exclusiveMinimum: 1 }],
  ['a false exclusiveMaximum', { maximum: 9, exclusiveMaximum: false }, { maximum: 9 }],
  ['type: file', { type: 'file' }, { type: 'string', format: 'binary' }],
  ['a type of another language', { type: 'Long' }, { type: 'integer' }],
  ['an unknown type', { type: 'ref' }, {}],
  ['a tuple', { items: [string], additionalItems: false }, { prefixItems: [string], items: false }],
  [
    'dependencies',
    { dependencies: { a: ['b'], c: { required: ['d'] } } },
    { dependentRequired: { a: ['b'] }, dependentSchemas: { c: { required: ['d'] } } },
  ],
  ['required on a property', object({ a: { ...string, required: true } }), object({ a: string }, 'a')],
  ['numbers as text', { maxLength: '5', minimum: '0.5', minItems: -1 }, { maxLength: 5, minimum: 0.5 }],
  [
    'an enum of the wrong type',
    { type: 'integer', enum: ['1', 1], default: '1' },
    { type: 'integer', enum: [1], default: 1 },
  ],
  [
    'an enum on an array',
    { type: 'array', items: string, enum: ['a'] },
    { type: 'array', items: { ...string, enum: ['a'] } },
  ],
  ['an example', { ...string, example: 12 }, { ...string, examples: ['12'] }],
  ['junk', { $schema: 'draft-07', id: 'a', xml: {}, 'x-a': 1, enum: [], required: [], description: 3 }, {}],
  [
    'properties named like keywords',
    object({ nullable: string, xml: string }),
    object({ nullable: string, xml: string }),
  ],
  ['control characters', { description: 'a\x1b[31mb' }, { description: 'ab' }],
  ['a needless escape', { pattern: '^[\\w-.\\_]+\\-$' }, { pattern: '^[\\w\\x2d._]+\\x2d$' }],
  ['a pattern between slashes', { pattern: '/^a$/' }, { pattern: '^a$' }],
  ['an unusable pattern under not', { not: { ...string, pattern: '(' } }, {}],
  ['a possessive pattern', { pattern: '^a++$' }, {}],
  ["Ruby's anchors", { pattern: '\\Aa\\z' }, {}],
  ['an unusable property pattern', { patternProperties: { '(': string }, additionalProperties: false }, {}],
])('converts %s', (_, raw, expected) => {
  const before = structuredClone(raw);
  expect(normalize(raw)).toEqual(expected);
  expect(raw).toEqual(before);
});

test('an object that holds itself ends', () => {
  const raw = object({});
  Object.assign(raw.properties, { left: raw, right: raw });
  expect(normalize(raw)).toEqual(object({ left: {}, right: {} }));
});

test('a property named __proto__ stays a property', () => {
  const text = '{"properties":{"__proto__":{"type":"string"}}}';
  expect(JSON.stringify(normalize(JSON.parse(text)))).toBe(text);
});

test('references within a schema move to its $defs, and one that leads nowhere allows anything', () => {
  const properties = {
    a: { $ref: '#/definitions/Page%C2%ABx~1y%C2%BB' },
    b: { $ref: '#/properties/c' },
    c: { type: 'boolean' },
    d: { $ref: '#/definitions/constructor' },
    e: { $ref: 'https://example.com/other.json' },
  };
  expect(adoptSchema({ properties, definitions: { 'Page«x/y»': string } })).toEqual({
    properties: { a: ref('Page_x_y_'), b: ref('c'), c: { type: 'boolean' }, d: {}, e: {} },
    $defs: { Page_x_y_: string, c: { type: 'boolean' } },
  });
});

test("a tool's arguments are an object, even behind a reference", () => {
  expect(adoptInputSchema(undefined)).toEqual({ type: 'object' });
  const adopted = adoptInputSchema({ $ref: '#/$defs/Args', $defs: { Args: { properties: { a: string } } } });
  expect(adopted).toMatchObject(object({ a: string }));
});

test('whatever a document holds becomes valid 2020-12 that can be compiled', () => {
  const keywords = [
    ...CLEANERS.keys(),
    ...ONE_SCHEMA,
    ...SCHEMA_LIST,
    ...SCHEMA_MAP,
    '$ref',
    'nullable',
    'dependencies',
  ];
  const { junk } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, false, 0, -1, 1.5, Infinity, '', '3', '(', '#', '#/items', 'string', 'array', 'file'),
      fc.array(tie('value'), { maxLength: 3 }),
      tie('junk'),
      tie('junk'),
    ),
    junk: fc.dictionary(fc.constantFrom(...keywords), tie('value'), { maxKeys: 6, noNullPrototype: true }),
  }));
  const ajv = judge();
  fc.assert(
    fc.property(junk, (raw) => {
      const schema = standalone(adoptSchema(raw), none, 'input');
      expect(ajv.validateSchema(schema), ajv.errorsText()).toBe(true);
      expect(() => ajv.compile(schema)).not.toThrow();
      expect(() => validate(schema, none, { type: ['3'] })).not.toThrow();
    }),
    { seed: 3, numRuns: 500 },
  );
});
