import { isObject } from '../core/json.ts';
import type { JsonSchema, SchemaLookup, ToolDefinition } from '../core/tool.ts';
import type { Config } from '../workspace/config/config.ts';
import type { SourceConfig } from '../workspace/config/source.ts';

/** An argument that the workspace supplies, so that the model neither sees nor overrides it. */
export interface FixedArgument {
  path: string[];
  value: unknown;
}

const SHARED = '#/$defs/';
const MOST_HOPS = 32;

function followed(schema: unknown, lookup: SchemaLookup): JsonSchema {
  let current = isObject(schema) ? schema : {};
  for (let hops = 0; typeof current.$ref === 'string' && hops < MOST_HOPS; hops++) {
    const { $ref, ...siblings } = current;
    current = { ...lookup(String($ref).slice(SHARED.length)), ...siblings };
  }
  return current;
}

const propertiesOf = (schema: JsonSchema) => (isObject(schema.properties) ? schema.properties : {});

/** An exact property name beats a dotted path. */
function pathIn(schema: JsonSchema, key: string, lookup: SchemaLookup): string[] | undefined {
  const properties = propertiesOf(followed(schema, lookup));
  if (Object.hasOwn(properties, key)) return [key];
  const [first = '', ...rest] = key.split('.');
  if (rest.length === 0 || !Object.hasOwn(properties, first)) return undefined;
  const inner = followed(properties[first], lookup);
  return [first, ...(pathIn(inner, rest.join('.'), lookup) ?? rest)];
}

/** The fixed values that this tool takes. A source's defaults can name arguments that only some of its tools have. */
export function fixedArguments(
  fixed: Record<string, unknown>,
  schema: JsonSchema,
  lookup: SchemaLookup,
): FixedArgument[] {
  const isFreeForm = !isObject(followed(schema, lookup).properties);
  return Object.entries(fixed).flatMap(([key, value]) => {
    const path = pathIn(schema, key, lookup) ?? (isFreeForm ? [key] : undefined);
    return path ? { path, value } : [];
  });
}

/** The parameters of an operation that configured headers or an API key fill in. */
export function configuredParameters(
  { locations = {} }: ToolDefinition,
  source: SourceConfig,
  config: Config,
): string[] {
  if (source.kind !== 'openapi') return [];
  const headers = { ...(source.baseUrl === undefined ? {} : config.headers), ...source.headers };
  const supplied = Object.keys(headers).map((name) => `header ${name.toLowerCase()}`);
  if (source.auth?.type === 'apiKey' && source.auth.name) {
    supplied.push(`${source.auth.in ?? 'header'} ${source.auth.name.toLowerCase()}`);
  }
  return Object.entries(locations)
    .filter(([name, place]) =>
      [name, name.replace(`${place}_`, '')].some((form) => supplied.includes(`${place} ${form.toLowerCase()}`)),
    )
    .map(([name]) => name);
}

/** A copy of the schema that does not ask for the property at `path`. */
export function withoutProperty(schema: unknown, [key = '', ...rest]: string[], lookup: SchemaLookup): JsonSchema {
  const whole = followed(schema, lookup);
  const properties = propertiesOf(whole);
  if (!Object.hasOwn(properties, key)) return whole;
  if (rest.length > 0)
    return { ...whole, properties: { ...properties, [key]: withoutProperty(properties[key], rest, lookup) } };
  const { [key]: _, ...others } = properties;
  const { required, ...kept } = whole;
  const stillRequired = Array.isArray(required) ? required.filter((name) => name !== key) : [];
  return { ...kept, properties: others, ...(stillRequired.length > 0 && { required: stillRequired }) };
}
