import { expect, test } from 'vitest';
import { add, openapi, swagger } from './support.ts';

const paths = { '/x': { get: {} } };
const secured = (scheme) =>
  openapi(paths, { security: [{ main: [] }], components: { securitySchemes: { main: scheme } } });
const key = { type: 'apiKey', name: 'X-Depot', in: 'header' };

test.each([
  [{ type: 'http', scheme: 'Bearer' }, 'a bearer token (--bearer-env'],
  [{ type: 'http', scheme: 'basic' }, '--username NAME --password-env'],
  [{ type: 'http', scheme: 'digest' }, 'digest auth (--auth-module'],
  [key, 'the header X-Depot (--api-key-env'],
  [{ type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token' } } }, '--client-id'],
  [{ type: 'oauth2', flows: { authorizationCode: { tokenUrl: '/token' } } }, 'access token (--bearer-env'],
])('the scheme %j is asked for with its option', async (scheme, advice) => {
  expect((await add(secured(scheme))).warnings).toEqual([expect.stringContaining(advice)]);
});

test.each([{ auth: { type: 'none' } }, { headers: { 'x-depot': '${KEY}' } }])(
  '%j settles the credential',
  async (config) => {
    expect((await add(secured(key), config)).warnings).toEqual([]);
  },
);

test("Swagger's schemes take the shape of OpenAPI 3's", async () => {
  const securityDefinitions = { a: { type: 'basic' }, b: { type: 'oauth2', flow: 'application', tokenUrl: '/token' } };
  expect((await add(swagger(paths, { securityDefinitions }))).info.meta.securitySchemes).toEqual({
    a: { type: 'http', scheme: 'basic' },
    b: { type: 'oauth2', tokenUrl: '/token' },
  });
});

test('an Authorization parameter is asked for as a credential', async () => {
  const { warnings } = await add(swagger({ '/x': { get: { parameters: [{ name: 'Authorization', in: 'header' }] } } }));
  expect(warnings).toEqual([expect.stringContaining('an Authorization header (--bearer-env')]);
});

test('a file with no host asks for a base URL', async () => {
  const document = openapi(paths, { servers: [{ url: '/v1' }] });
  expect((await add(document)).warnings).toEqual([expect.stringContaining('--base-url')]);
  expect((await add(document, { baseUrl: 'https://depot.test' })).warnings).toEqual([]);
});

test('a server variable with no default is asked for, and one that no server has is refused', async () => {
  const document = openapi(paths, { servers: [{ url: 'https://{region}.depot.test' }] });
  expect((await add(document)).warnings).toEqual([expect.stringContaining('--server-variable region=')]);
  expect((await add(document, { serverVariables: { region: 'eu' } })).warnings).toEqual([]);
  await expect(add(document, { serverVariables: { regoin: 'eu' } })).rejects.toMatchObject({
    details: { hint: 'Did you mean region?' },
  });
});
