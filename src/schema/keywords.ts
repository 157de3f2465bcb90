import type { JsonSchema } from '../core/tool.ts';
import { isObject } from '../util/json.ts';

/** The keywords that hold one schema, a list of them, and a map of them. */
export const ONE_SCHEMA = [
  'items',
  'additionalProperties',
  'unevaluatedProperties',
  'unevaluatedItems',
  'propertyNames',
  'contains',
  'not',
  'if',
  'then',
  'else',
];
export const SCHEMA_LIST = ['allOf', 'anyOf', 'oneOf', 'prefixItems'];
export const SCHEMA_MAP = ['properties', 'patternProperties', 'dependentSchemas'];
export const UNIONS = ['anyOf', 'oneOf'] as const;

/** Keywords that describe a value, and never reject one. */
export const ANNOTATIONS = new Set([
  'title',
  'description',
  'default',
  'examples',
  'deprecated',
  'readOnly',
  'writeOnly',
  'xml',
]);

export const DEFS = '#/$defs/';

export const asSchema = (value: unknown): JsonSchema => (isObject(value) ? value : {});
export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export const typesOf = ({ type }: JsonSchema): string[] => (type === undefined ? [] : ([type].flat() as string[]));
export const propertiesOf = (schema: JsonSchema): JsonSchema => asSchema(schema.properties);
export const requiredOf = (schema: JsonSchema): string[] => listOf(schema.required) as string[];
export const branchesOf = (schema: JsonSchema): unknown[] => UNIONS.flatMap((keyword) => listOf(schema[keyword]));

/** The only values that a schema allows, where it lists them. */
export const choicesOf = (schema: JsonSchema): unknown[] | undefined =>
  'const' in schema ? [schema.const] : Array.isArray(schema.enum) ? schema.enum : undefined;

/** The name of the schema that this one refers to. */
export const referenceOf = (schema: unknown): string | undefined =>
  isObject(schema) && typeof schema.$ref === 'string' ? schema.$ref.slice(DEFS.length) : undefined;

/** Every walk of a schema runs this, and `Object.fromEntries` takes twice as long. The copy keeps `__proto__` a key. */
export function mapValues<T>(map: JsonSchema, change: (value: unknown, key: string) => T): Record<string, T> {
  const copy = { ...map };
  for (const key of Object.keys(copy)) copy[key] = change(copy[key], key);
  return copy as Record<string, T>;
}

export const pick = (schema: JsonSchema, keep: (keyword: string) => boolean): JsonSchema =>
  Object.fromEntries(Object.entries(schema).filter(([keyword]) => keep(keyword)));

export const omit = (schema: JsonSchema, ...keywords: string[]): JsonSchema =>
  pick(schema, (keyword) => !keywords.includes(keyword));

/** A copy with each schema directly inside it changed. `true` and `false` stay as they are. */
export function mapChildren(schema: JsonSchema, change: (child: JsonSchema) => unknown): JsonSchema {
  const changed = (child: unknown) => (isObject(child) ? change(child) : child);
  return mapValues(schema, (value, keyword) => {
    if (ONE_SCHEMA.includes(keyword)) return changed(value);
    if (SCHEMA_LIST.includes(keyword)) return listOf(value).map(changed);
    return SCHEMA_MAP.includes(keyword) ? mapValues(asSchema(value), changed) : value;
  });
}

/** `mapChildren`, and its `$defs` too. */
export function mapNested(schema: JsonSchema, change: (child: JsonSchema) => unknown): JsonSchema {
  const mapped = mapChildren(schema, change);
  return schema.$defs
    ? { ...mapped, $defs: mapValues(asSchema(schema.$defs), (def) => change(asSchema(def))) }
    : mapped;
}

/** The schemas directly inside this one. */
export function childrenOf(schema: JsonSchema): JsonSchema[] {
  const children: JsonSchema[] = [];
  mapChildren(schema, (child) => children.push(child));
  return children;
}

/** Gives out names for `$defs` that need no escapes in a reference, each once. */
export function defNamer(): (wanted: string) => string {
  const taken = new Set(['__proto__']);
  return (wanted) => {
    const base = wanted.replace(/[^\w.-]+/g, '_') || 'schema';
    let name = base;
    for (let count = taken.size; taken.has(name); count++) name = `${base}_${count}`;
    taken.add(name);
    return name;
  };
}
