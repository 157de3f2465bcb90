import { asSchema, branchesOf, listOf, requiredOf } from '../../schema/keywords.ts';
import type { SchemaField } from './field.ts';
import { leavesOf, type TypeVariant } from './forms.ts';

const DEEPEST = 6;
const MOST_FIELDS = 60;
const MOST_ITEMS = 5;

const BY_FORMAT: Record<string, string> = {
  date: '2025-01-31',
  'date-time': '2025-01-31T12:00:00Z',
  email: 'name@example.com',
  uri: 'https://example.com',
  url: 'https://example.com',
  uuid: '00000000-0000-4000-8000-000000000000',
};

/** Stands where a file is to be named. */
export const A_FILE = '@FILE';

/** The least arguments that a call needs, with the schema's own examples and defaults where it has them. */
export function exampleArguments(input: SchemaField): unknown {
  let room = MOST_FIELDS;

  function objectFor(field: SchemaField, depth: number): unknown {
    const [first] = field.fields;
    if (first?.role === 'option') return objectFor(first, depth);
    const object = leavesOf(field.forms).find((form) => form.kind === 'object');
    const picked = requiredOf(asSchema(branchesOf(object?.schema ?? {})[0]));
    const needed = field.fields.filter(
      ({ name, isRequired }) => isRequired || picked.includes(name) || (depth === 0 && name === 'body'),
    );
    // A body with nothing required still shows how to give a field.
    const shown = needed.length === 0 && field.name === 'body' && first && !first.role ? [first] : needed;
    const kept = depth < DEEPEST ? shown.filter(() => room-- > 0) : [];
    return Object.fromEntries(kept.map((inner) => [inner.name, valueFor(inner, inner.forms, depth + 1)]));
  }

  function valueFor(field: SchemaField, forms: TypeVariant[], depth: number): unknown {
    const { schema } = field;
    const offered = forms === field.forms ? [schema.default, ...listOf(schema.examples)] : [];
    // Documents have examples that break their own schema.
    const given = (fits: (value: unknown) => boolean) => offered.find(fits);
    const form = forms.find((each) => each.kind !== 'named' || each.name !== 'null');
    if (!form) return forms.length > 0 ? null : field.name.toUpperCase();
    if (form.kind === 'choice')
      return given((value) => forms.some((each) => each.kind === 'choice' && each.value === value)) ?? form.value;
    if (form.kind === 'array') {
      const length = Math.min(Math.max(1, Number(schema.minItems ?? 1)), MOST_ITEMS);
      return Array(length).fill(valueFor(field, form.items, depth));
    }
    if (form.kind === 'tuple') return form.items.map((item) => valueFor(field, item, depth));
    if (form.kind === 'object') return objectFor(field, depth);
    const { name: type, format = '' } = form;
    if (format === 'binary' || schema.contentMediaType) return A_FILE;
    if (type === 'boolean') return given((value) => typeof value === 'boolean') ?? true;
    if (type === 'object' || type === '_Circular_Reference_') return {};
    if (type === 'integer' || type === 'number') {
      const least = Math.max(1, Number(schema.minimum ?? 1), Number(schema.exclusiveMinimum ?? 0) + 1);
      const isNumber = type === 'integer' ? Number.isInteger : Number.isFinite;
      return given(isNumber) ?? Math.min(least, Number(schema.maximum ?? least));
    }
    const text = given((value) =>
      type === 'string' ? typeof value === 'string' && value !== '' : value !== undefined && value !== null,
    );
    return text ?? (Object.hasOwn(BY_FORMAT, format) ? BY_FORMAT[format] : field.name.toUpperCase());
  }

  return objectFor(input, 0);
}
