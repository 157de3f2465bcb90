import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { fromRoot } from '../../../support/cli.ts';
import { loopback } from '../../../support/http.ts';
import { apiAt, formOf } from './api.ts';

// Each folder holds a document, the arguments of a call, and the request that must arrive.
const CASES = fromRoot('test/sources/openapi/call/fixtures/requests');

for (const name of fs.readdirSync(CASES)) {
  const {
    about,
    spec,
    tool,
    args,
    expect: wanted,
  } = JSON.parse(fs.readFileSync(path.join(CASES, name, 'case.json'), 'utf8'));

  test(`${name}: ${about}`, async () => {
    const server = await loopback();
    const api = await apiAt(path.join(CASES, name, spec), { baseUrl: server.url });
    expect((await api.call(tool, args)).error).toBeUndefined();
    const [sent] = server.requests;
    expect(server.requests).toMatchObject([{ method: wanted.method, url: wanted.url, headers: wanted.headers }]);
    if ('json' in wanted) expect(JSON.parse(sent.body)).toEqual(wanted.json);
    if ('text' in wanted) expect(sent.body).toBe(wanted.text);
    if ('form' in wanted) expect(await formOf(sent)).toEqual(wanted.form);
  });
}
