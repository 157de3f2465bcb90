import fs from 'node:fs';
import {
  buildSchema,
  GraphQLError,
  introspectionFromSchema,
  NoSchemaIntrospectionCustomRule,
  parse,
  validate,
} from 'graphql';
import { createSchema, createYoga } from 'graphql-yoga';
import { expect, test } from 'vitest';
import { openGateway } from '../../dist/index.js';
import { fromRoot, workspace } from '../support/cli.ts';
import { commitAll } from '../support/git.ts';
import { loopback } from '../support/http.ts';

const SAMPLE = fromRoot('samples/graphql/library.graphql');
const typeDefs = fs.readFileSync(SAMPLE, 'utf8');

async function yogaServer(plugins = []) {
  const books = ['Emma', 'Ivanhoe', 'Kim'].map((title, id) => ({ __typename: 'Book', id, title, note: 'worn' }));
  const refuse = (message) => Promise.reject(new GraphQLError(message));
  const resolvers = {
    Query: {
      book: (_, { title }) =>
        books.find((book) => book.title === title) ?? (title === 'none' ? null : refuse('No such book')),
      books: (_, { first, after = 0 }) => ({
        edges: books.slice(+after, +after + first).map((node) => ({ node })),
        pageInfo: { hasNextPage: +after + first < books.length, endCursor: `${+after + first}` },
      }),
      search: () => [books[0], { __typename: 'Shelf', name: 'attic' }],
    },
    Book: { shelf: ({ id }) => (id === 0 ? refuse('The shelf is locked') : { name: 'attic' }) },
    Mutation: { editBook: (_, { input }) => ({ book: Object.assign(books[input.id], input) }) },
  };
  const yoga = createYoga({
    schema: createSchema({ typeDefs, resolvers }),
    plugins,
    maskedErrors: false,
    logging: false,
  });
  const server = await loopback(async ({ url, method, headers, body }) => {
    const response = await yoga.fetch(`http://yoga${url}`, { method, headers, body });
    return [response.status, await response.text(), { 'content-type': response.headers.get('content-type') }];
  });
  return { ...server, url: `${server.url}/graphql` };
}

async function library() {
  const [w, server] = [workspace({ KEY: 'planted-secret' }), await yogaServer()];
  await w.text('add-graphql', server.url, '--name', 'lib', '--bearer-env', 'KEY');
  return { ...w, ...server, result: async (...args) => (await w.json('call', ...args)).result };
}

test('introspection, SDL and saved introspection give the same tools, however the file was saved', async () => {
  const lib = await library();
  const saved = introspectionFromSchema(buildSchema(typeDefs));
  const files = [
    SAMPLE,
    lib.write('bom.graphql', `\ufeff${typeDefs.replaceAll('\n', '\r\n')}`),
    lib.write('a.json', saved),
    lib.write('b.json', { data: saved }),
  ];
  const view = await lib.text('render-instruction');
  for (const file of files) {
    await lib.text('add-graphql', file, '--name', 'lib', '--base-url', lib.url);
    expect(await lib.text('render-instruction')).toBe(view);
  }
  expect((await lib.json('list')).tools.map(({ name, risk }) => `${name} ${risk}`)).toEqual([
    'lib_book read',
    'lib_books read',
    'lib_editBook write',
    'lib_search read',
  ]);
  expect(lib.requests[0].headers.authorization).toBe('Bearer planted-secret');
  await lib.text('doctor');
});

test('with no fields, a call gets the plain ones, of a union and of a wrapper too', async () => {
  const { result } = await library();
  expect(await result('book', 'title=Kim')).toEqual({ id: '2', title: 'Kim', note: 'worn' });
  expect(await result('search', 'text=a')).toMatchObject([
    { __typename: 'Book', title: 'Emma' },
    { __typename: 'Shelf', name: 'attic' },
  ]);
  expect(await result('editBook', '--args', '{"input":{"id":"1","note":null}}')).toEqual({
    book: { id: '1', title: 'Ivanhoe', note: null },
  });
});

test.each([
  ['titel', 'Did you mean "title"'],
  ['shelf', 'must have a selection'],
  ['shelf { books { id } }', 'argument "first"'],
  ['id } search(text: "a") { __typename', 'Syntax Error'],
  ['{ id } mutation { editBook(input: {id: 1}) { __typename } }', 'one selection set'],
  ['...Other', 'Unknown fragment'],
  ['id '.repeat(3000), '2000 tokens'],
])('the fields %.40s are refused before anything is sent', async (fields, reason) => {
  const lib = await library();
  const { code, error } = await lib.outcome('call', 'book', 'title=Kim', `fields=${fields}`);
  expect([code, error.message, lib.requests.length]).toEqual([2, expect.stringContaining(reason), 1]);
});

test('fields cannot reach a hidden tool through the root type', async () => {
  const lib = await library();
  const { error } = await lib.outcome('call', 'editBook', 'input.id=1', 'fields=query { book(title: "Kim") { id } }');
  expect(error.message).toContain('leads back to the root');
});

test('errors with no data fail, null is a result, and partial data comes with its errors, of every page', async () => {
  const lib = await library();
  expect(await lib.outcome('call', 'book', 'title=lost')).toMatchObject({
    code: 1,
    error: { message: 'No such book' },
  });
  expect(await lib.result('book', 'title=none')).toBe(null);
  expect(await lib.text('call', 'book', 'title=Emma', 'fields={ title shelf { name } } # mine', '--llm')).toMatch(
    /Emma.*locked|locked.*Emma/s,
  );
  const { result, errors, pages } = await lib.json(
    'call',
    'books',
    'fields=edges { node { title shelf { name } } }',
    '--pages',
    'all',
  );
  expect([result.edges.map(({ node }) => node.title), errors.length, pages.count]).toEqual([
    ['Emma', 'Ivanhoe', 'Kim'],
    1,
    2,
  ]);
});

test('a detail opens the result by path, a changed schema is breaking, and a call replays', async () => {
  const lib = await library();
  expect(await lib.text('detail', 'book', '--path', 'response.shelf', '--llm')).toMatch(
    /books: .*Takes \(first: Int!\)/,
  );
  await lib.text('call', 'book', 'title=Kim', '--record', 'calls.jsonl');
  commitAll(lib.dir);
  const changed = lib.write('s.graphql', typeDefs.replace('book(title: String!)', 'book(title: String!, year: Int!)'));
  await lib.close();
  expect((await lib.result('book', 'title=Kim', '--replay', 'calls.jsonl')).title).toBe('Kim');
  await lib.text('add-graphql', changed, '--name', 'lib', '--base-url', lib.url);
  expect(await lib.run('check', '--base', 'HEAD', '--fail-on-breaking')).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('year'),
  });
});

test('where introspection is off it asks for a file, and a broken file is named with its line', async () => {
  const w = workspace();
  const { url } = await yogaServer([
    { onValidate: ({ addValidationRule }) => addValidationRule(NoSchemaIntrospectionCustomRule) },
  ]);
  expect((await w.outcome('add-graphql', url)).error).toMatchObject({
    message: expect.stringContaining('turned off'),
    hint: expect.stringContaining('as a file'),
  });
  expect(await w.outcome('add-graphql', w.write('s.graphql', 'type Query {\n  a: \n}'))).toMatchObject({
    code: 2,
    error: { message: expect.stringContaining('line 3') },
  });
});

test("every tool of GitHub's schema sends a valid query by default, and has a detail within the cap", async () => {
  const [w, file] = [workspace(), fromRoot('node_modules/@octokit/graphql-schema/schema.graphql')];
  const schema = buildSchema(fs.readFileSync(file, 'utf8'), { assumeValid: true });
  await w.text('add-graphql', file, '--name', 'gh', '--base-url', 'http://127.0.0.1:9');
  await w.text('check', '--max-detail-tokens', '2000');
  const gateway = await openGateway({ workspace: w.dir });
  const faults = [];
  const { tools } = await w.json('render-instruction', '--flat');
  expect(tools.length).toBeGreaterThan(250);
  for (const { name, inputSchema } of tools) {
    const args = Object.fromEntries((inputSchema.required ?? []).map((key) => [key, 'x']));
    const { request } = await gateway.call(name, args, { dryRun: true, validate: false });
    faults.push(...validate(schema, parse(JSON.parse(request.body).query)).map(({ message }) => `${name}: ${message}`));
  }
  const fields = 'issues(first: 1, states: OPEN) { nodes { author { ... on User { name } } } }';
  expect((await gateway.call('repository', { owner: 'o', name: 'r', fields }, { dryRun: true })).error).toBeUndefined();
  await gateway.close();
  expect(faults).toEqual([]);
});
