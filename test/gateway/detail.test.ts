import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { detailReply } from '../../src/gateway/detail.ts';
import { loadCounter } from '../../src/view/tokens.ts';
import { tempDir } from '../support/cli.ts';
import { doubling, object, ref, schemaGraph, string } from '../support/schemas.ts';
import { scopedOver } from '../support/scoped-gateway.ts';

const count = await loadCounter();
const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const fields = (length, schema = string) => Object.fromEntries(many(length, (at) => [`field_${at}`, schema]));
const prose = 'This sentence explains the field at some length. '.repeat(4);

/** Asks for the detail of one tool, and holds every reply to the cap. */
async function detailOf(tool, { schemas, cap = 2000, dir } = {}) {
  const scoped = await scopedOver(
    { s: { offers: [{ remoteName: 'run', ...tool }], schemas } },
    { maxDetailTokens: cap },
    dir,
  );
  return async (options) => {
    const text = await detailReply(scoped, 'run', options);
    expect(count(`${text}\n`)).toBeLessThanOrEqual(cap);
    return text;
  };
}

async function readAll(detail, start) {
  const pages = [];
  for (let next = start; next; next = /Read on with path "(.*)"\.$/.exec(pages.at(-1))?.[1])
    pages.push(await detail({ path: next }));
  return pages;
}

test('prose and long enums fold before any field does', async () => {
  const code = { enum: many(300, (at) => `code_${at}`) };
  const detail = await detailOf({ inputSchema: object({ code, ...fields(100, { ...string, description: prose }) }) });
  const text = await detail();
  expect(text).toContain('field_99: string');
  expect(text).toMatch(/^Folded: 295 enum values, 100 descriptions\./m);
});

test('required fields fold last', async () => {
  const body = object({ ...fields(500), last: object({ ...fields(50), deep: string }, 'deep') }, 'last');
  const text = await (await detailOf({ inputSchema: object({ ...fields(500), body }) }, { cap: 200 }))();
  expect(text).toContain('  last*: object\n    deep*: string\n    +50 more\n  +500 more');
});

test('every folded field, enum value and word can be read by path', async () => {
  const codes = many(900, (at) => `code_${at}`);
  const description = many(900, (at) => `word${at}`).join(' ');
  const detail = await detailOf(
    { description, inputSchema: object({ code: { enum: codes }, body: object(fields(400)) }) },
    { cap: 500 },
  );

  expect((await readAll(detail, 'body')).join('\n').match(/^field_\d+/gm)).toEqual(Object.keys(fields(400)));
  expect((await readAll(detail, 'code')).join().match(/code_\d+/g)).toEqual(codes);
  expect((await readAll(detail, 'description')).map((page) => page.replace(/\nRead on.*/, '')).join('')).toBe(
    description,
  );
});

test('a path goes through arrays, options, dotted names and cycles', async () => {
  const Node = object({
    'a.b': { type: 'array', items: { anyOf: [object({ x: string }), object({ y: ref('Node') })] } },
  });
  const detail = await detailOf(
    { inputSchema: object({ body: ref('Node'), response: string }), outputSchema: object({ ok: string }) },
    { schemas: { Node } },
  );
  expect(await detail({ path: 'body.a.b[0].x' })).toBe('body.a.b[0].x: string');
  expect(await detail({ path: 'body.a.b.2.y' })).toContain('\na.b: object[]');
  expect(await detail({ path: 'response' })).toBe('response: string');
  expect(await detail({ path: '_response' })).toBe('_response: object\nok: string');
  await expect(detail({ path: 'bodi.a' })).rejects.toMatchObject({
    code: 'not_found',
    details: { hint: 'Did you mean body?' },
  });
});

test('the schema is exact when it fits, and says what it folded when it does not', async () => {
  const inputSchema = object({
    small: object({ a: { ...string, description: prose } }),
    large: object(fields(600)),
    wordy: object(fields(60, { ...string, description: prose })),
  });
  const detail = await detailOf({ inputSchema });
  const schemaAt = async (at) => JSON.parse(await detail({ schema: true, path: at }));
  expect(await schemaAt('small')).toEqual(inputSchema.properties.small);
  expect(await schemaAt('wordy')).toEqual({ $comment: expect.stringContaining('Descriptions'), ...object(fields(60)) });
  expect((await schemaAt()).properties.large).toEqual({ type: 'object', $comment: 'folded' });
  expect(await detail({ schema: true, path: 'large' })).toMatch(/^The JSON Schema is too large/);
});

test.each([
  ['schemas that double', { inputSchema: ref('S0'), outputSchema: ref('S0') }],
  [
    'text that takes several tokens a character',
    { description: '𠮷🧬'.repeat(5000), inputSchema: object({ ['🧬'.repeat(900)]: { default: '𠮷'.repeat(900) } }) },
  ],
  ['thousands of required fields', { inputSchema: object(fields(3000), ...Object.keys(fields(3000))) }],
  ['a huge union', { inputSchema: object({ a: { anyOf: many(2000, (at) => ({ ...string, format: `f${at}` })) } }) }],
])('the least cap holds for %s', async (_, tool) => {
  const detail = await detailOf(tool, { schemas: doubling(100), cap: 200 });
  for (const options of [{}, { schema: true }, { path: '[0:]' }, { path: 'description' }])
    expect(await detail(options)).not.toBe('');
});

test('the cap holds for any schemas', async () => {
  await fc.assert(
    fc.asyncProperty(schemaGraph, async ({ root, shared }) => {
      const detail = await detailOf({ inputSchema: root, outputSchema: ref('D') }, { schemas: shared, cap: 200 });
      for (const options of [{}, { schema: true }, { path: 'response' }, { path: 'response.d', schema: true }])
        await detail(options);
    }),
    { seed: 17, numRuns: 25 },
  );
});

test('only a reply that needed the tokenizer is cached, and a new cap is not served the old one', async () => {
  const dir = tempDir();
  const cached = () =>
    fs.readdirSync(dir, { recursive: true }).filter((file) => path.basename(file).startsWith('detail-'));
  const tool = { inputSchema: object(fields(900)) };
  const detail = await detailOf(tool, { dir });
  await detail({ path: 'field_1' });
  expect(cached()).toEqual([]);
  const text = await detail();
  expect(cached()).toHaveLength(1);
  expect(await detail()).toBe(text);
  expect(await (await detailOf(tool, { dir, cap: 300 }))()).not.toBe(text);
});
