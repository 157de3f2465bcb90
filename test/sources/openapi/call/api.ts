import fs from 'node:fs';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { call } from '../../../../src/gateway/call-tool.ts';
import { Gateway } from '../../../../src/gateway/gateway.ts';
import { addSource } from '../../../../src/gateway/manage/sources.ts';
import { MemoryWorkspace } from '../../../../src/workspace/memory.ts';
import { tempDir } from '../../../support/cli.ts';
import { loopback } from '../../../support/http.ts';

/** A gateway with one source, `api`, whose document is at `location`. */
export async function apiAt(location, config, env = {}) {
  const gateway = await Gateway.open(new MemoryWorkspace(tempDir()), { env });
  onTestFinished(() => gateway.close());
  await addSource(gateway, 'api', { kind: 'openapi', location, policy: { retryTimes: 0 }, ...config });
  const { catalog } = gateway.scoped();
  return {
    call: (tool, args = {}, options = {}) => call(gateway.scoped(), tool, args, { repair: false, ...options }),
    probe: () =>
      gateway.connections.use(catalog, 'api', {}, (connection) =>
        connection.probe(AbortSignal.timeout(60_000), catalog.all),
      ),
  };
}

export function saved(document) {
  const file = path.join(tempDir(), 'openapi.json');
  const version = document.swagger ? {} : { openapi: '3.1.0' };
  fs.writeFileSync(file, JSON.stringify({ ...version, info: { title: 'Case', version: '1' }, ...document }));
  return file;
}

/** A document with one operation, named `op`, at an endpoint such as `GET /a/{id}`. */
export function oneOperation(endpoint, operation = {}, rest = {}) {
  const [method, route] = endpoint.split(/ (.*)/);
  return {
    paths: { [route]: { [method.toLowerCase()]: { operationId: 'op', responses: {}, ...operation } } },
    ...rest,
  };
}

/** Calls `op` at a loopback server. `sent` is what arrived there, if anything did. */
export async function callOnce(document, args, { reply, options, env, ...config } = {}) {
  const server = await loopback(reply);
  const api = await apiAt(saved(document), { baseUrl: server.url, ...config }, env);
  return { ...(await api.call('op', args, options)), sent: server.requests[0] };
}

export const formOf = async ({ bytes, headers }) => [
  ...(await new Response(bytes, { headers: { 'content-type': headers['content-type'] } }).formData()),
];
