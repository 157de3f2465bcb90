import { expect, test } from 'vitest';
import { formOf, read, typed } from '../../src/tui/model/form.ts';

const schema = {
  type: 'object',
  properties: {
    note: { type: 'string' },
    size: { anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }] },
    isGift: { type: 'boolean' },
    id: { type: 'integer' },
    body: { properties: { tags: { type: 'array', items: { type: 'string' } }, made: { readOnly: true } } },
  },
  required: ['id', 'body'],
  $defs: { Size: { enum: ['small', 'large'] } },
};

function filled(texts, from = schema) {
  const form = formOf(from, undefined, texts);
  const { value, faults } = read(form);
  return { value, faults: Object.fromEntries([...faults].map(([index, fault]) => [form.fields[index]?.name, fault])) };
}

test('required fields come first, and a body gives its own', () => {
  expect(formOf(schema).fields.map(({ name }) => name)).toEqual(['id', 'note', 'size', 'isGift', 'body.tags']);
});

test('each text is read as its field takes it, and an empty one is left out', () => {
  expect(filled({ id: '9007199254740993', note: '007', isGift: 'false' })).toEqual({
    value: { id: 9007199254740993n, note: '007', isGift: false, body: {} },
    faults: {},
  });
});

test('a fault is shown at its field', () => {
  expect(filled({ 'body.tags': '["a", 1]' }).faults).toEqual({
    id: 'is required (an integer)',
    'body.tags': '[1] must be a string, not a number',
  });
  expect(filled({ id: '1', 'body.tags': '["a"' }).faults['body.tags']).toContain('not JSON');
});

test('a choice is made by arrows or by its first letter', () => {
  const size = (...keys) => read(keys.reduce(typed, { ...formOf(schema), at: 2 })).value.size;
  expect(size({ name: 'right' })).toBe('small');
  expect(size({ name: 'left' })).toBe('large');
  expect(size({ name: 'l', text: 'l' })).toBe('large');
  expect(size({ name: 'left' }, { name: 'right' })).toBeUndefined();
});

test('a schema that names no properties takes one JSON object', () => {
  expect(filled({ arguments: '{"a": 1}' }, { type: 'object' })).toEqual({ value: { a: 1 }, faults: {} });
  expect(filled({ arguments: '3' }, { type: 'object' }).faults.arguments).toContain('object');
});
