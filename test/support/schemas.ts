import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';

export const none = () => undefined;
export const ref = (name) => ({ $ref: `#/$defs/${name}` });
export const lookupIn = (schemas) => (name) => (Object.hasOwn(schemas, name) ? schemas[name] : undefined);
export const object = (properties, ...required) => ({
  type: 'object',
  properties,
  ...(required.length > 0 && { required }),
});
export const string = { type: 'string' };

/** An independent judge of schemas and values. Most of what it compiles runs too few times to be worth optimizing. */
export const judge = () =>
  new Ajv2020({ strict: false, logger: false, validateFormats: false, code: { optimize: false } });

/** `S0` holds `S1` twice, and so on: written out, it has 2^levels leaves. */
export const doubling = (levels) =>
  Object.fromEntries(
    Array.from({ length: levels + 1 }, (_, at) => [
      `S${at}`,
      at === levels ? string : object({ left: ref(`S${at + 1}`), right: ref(`S${at + 1}`) }),
    ]),
  );

const NAMES = ['A', 'B', 'C', 'D'];
const key = fc.constantFrom('a', 'b', 'c');
const reference = fc.constantFrom(...NAMES).map(ref);

const { objects } = fc.letrec((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(string, { type: 'integer', minimum: 1 }, { enum: ['x', 2] }, {}).map((leaf) => ({ ...leaf })),
    reference,
    tie('objects'),
    tie('schema').map((items) => ({ type: 'array', items })),
    fc.tuple(tie('schema'), tie('schema')).map((anyOf) => ({ anyOf })),
  ),
  objects: fc
    .tuple(
      fc.dictionary(key, tie('schema'), { maxKeys: 3, noNullPrototype: true }),
      fc.uniqueArray(key, { maxLength: 1 }),
    )
    .map(([properties, required]) => object(properties, ...required)),
}));

/** A root, and shared schemas that refer to each other freely. `D` extends `A`. */
export const schemaGraph = fc.record({
  root: objects,
  shared: fc.record({
    A: objects,
    B: objects,
    C: objects,
    D: reference.map((more) => ({ allOf: [ref('A'), object({ d: more })] })),
  }),
});

/** Values over the same few keys, so that many fit. */
export const { value: smallValue } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom('x', 'y', 0, 2, null),
    fc.array(tie('value'), { maxLength: 2 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'c', 'd'), tie('value'), { noNullPrototype: true }),
    fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  ),
}));
