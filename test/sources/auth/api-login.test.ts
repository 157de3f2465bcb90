import { once } from 'node:events';
import http from 'node:http';
import Provider from 'oidc-provider';
import { expect, onTestFinished, test } from 'vitest';
import { listing, served } from '../../support/api.ts';
import { loopback } from '../../support/http.ts';

const GRANTS = ['authorization_code', 'refresh_token', 'urn:ietf:params:oauth:grant-type:device_code'];

/** An API that takes the tokens of a real OpenID provider. `revoked` holds those that it refuses. */
async function guardedApi() {
  const server = http.createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = {
    client_id: 'app',
    application_type: 'native',
    token_endpoint_auth_method: 'none',
    grant_types: GRANTS,
    redirect_uris: ['http://127.0.0.1/callback'],
  };
  const provider = new Provider(issuer, { clients: [client], features: { deviceFlow: { enabled: true } } });
  // Unless it is told otherwise, a device waits five seconds before it asks.
  provider.use(async (context, next) => {
    await next();
    if (context.body?.device_code) context.body.interval = 0.05;
  });
  server.on('request', provider.callback());
  const revoked = [];
  const securitySchemes = {
    id: { type: 'openIdConnect', openIdConnectUrl: `${issuer}/.well-known/openid-configuration` },
  };
  const api = await served({ ...listing(), components: { securitySchemes } }, async ({ headers }) => {
    const token = headers.authorization?.slice(7) ?? '';
    const found = !revoked.includes(token) && (await provider.AccessToken.find(token));
    return found ? [200, { user: found.accountId }] : [401, {}];
  });
  return { ...api, revoked };
}

/** Follows redirects and submits each form, as a person in a browser would. */
async function browse(start) {
  const cookies = new Map();
  for (let [url, body] = [start]; ; ) {
    const response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      body,
      redirect: 'manual',
      headers: { cookie: [...cookies.values()].join('; ') },
    });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    const page = await response.text();
    const next = response.headers.get('location') ?? /<form[^>]* action="([^"]+)"/.exec(page)?.[1];
    if (!next) return;
    const fields = [...page.matchAll(/<input[^>]* name="(\w+)"(?:[^>]* value="([^"]*)")?/g)].map(
      ([, name, value = 'ada']) => [name, value],
    );
    [url, body] = [new URL(next, url), response.headers.has('location') ? undefined : new URLSearchParams(fields)];
  }
}

async function signIn(api, ...flags) {
  const login = api.start('login', 'api', '--client-id', 'app', '--no-browser', ...flags);
  const [note] = await once(login.stderr, 'data');
  await browse(/http\S+/.exec(note)[0]);
  expect(await login.exited).toBe(0);
}

test.each([[[]], [['--device']]])(
  'a login with %j lets calls through, and is refreshed when its token is refused',
  async (flags) => {
    const api = await guardedApi();
    await signIn(api, ...flags);
    expect((await api.json('call', 'rows')).result).toEqual({ user: 'ada' });
    api.revoked.push(api.requests[0].headers.authorization.slice(7));
    expect((await api.json('call', 'rows')).result).toEqual({ user: 'ada' });
    await api.text('login', 'api', '--forget');
    expect((await api.outcome('call', 'rows')).error.hint).toContain('toolfold login api');
  },
);

test('a login belongs to its environment, whose agents share it, and to no other', async () => {
  const api = await guardedApi();
  api.edit((config) => {
    config.profiles = { live: { sources: { api: { baseUrl: `${api.url}/live` } } }, agent: { readOnly: true } };
  });
  await signIn(api, '--profile', 'live', '--profile', 'agent');
  const codeUnder = async (...flags) => (await api.run('call', 'rows', ...flags)).code;
  expect([await codeUnder('--profile=live'), await codeUnder('--profile=agent,live'), await codeUnder()]).toEqual([
    0, 0, 1,
  ]);
  expect([api.config().sources.api.auth, api.config().profiles.agent]).toEqual([undefined, { readOnly: true }]);

  await signIn(api, '--profile', 'agent');
  await api.text('login', 'api', '--forget', '--profile', 'live');
  expect([await codeUnder('--profile=live'), await codeUnder()]).toEqual([1, 0]);
});

test("a device flow in Google's words signs in", async () => {
  const answers = [
    [
      200,
      {
        device_code: 'd',
        user_code: 'AB-CD',
        verification_url: 'http://127.0.0.1/device',
        expires_in: 60,
        interval: 0.01,
      },
    ],
    [428, { error: 'authorization_pending' }],
    [200, { access_token: 'token-123456', token_type: 'Bearer' }],
  ];
  const issuer = await loopback(({ method }) =>
    method === 'POST'
      ? answers.shift()
      : [200, { issuer: issuer.url, token_endpoint: issuer.url, device_authorization_endpoint: issuer.url }],
  );
  const api = await served(listing());
  const { stderr } = await api.run('login', 'api', '--client-id', 'app', '--issuer', issuer.url, '--device');
  expect(stderr).toContain('http://127.0.0.1/device\nThe code is AB-CD');
  await api.text('call', 'rows');
  expect(api.requests[0].headers.authorization).toBe('Bearer token-123456');
});

test("a removed tenant's login goes with it", async () => {
  const api = await guardedApi();
  await api.text('tenant', 'add', 'sales', '--source', 'api');
  await signIn(api, '--tenant', 'sales');
  const token = (await api.sent('rows', {}, '--tenant', 'sales')).headers.authorization.slice(7);
  expect(JSON.stringify(api.files())).toContain(token);
  await api.text('tenant', 'remove', 'sales');
  expect(JSON.stringify(api.files())).not.toContain(token);
});
