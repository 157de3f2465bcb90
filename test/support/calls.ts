import { onTestFinished } from 'vitest';
import { call } from '../../src/gateway/call-tool.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import { addSource } from '../../src/gateway/manage/sources.ts';
import { DiskWorkspace } from '../../src/workspace/disk.ts';
import { workspace } from './cli.ts';
import { loopback } from './http.ts';

const query = (name, schema) => ({ name, in: 'query', schema });
const body = (type, properties) => ({ content: { [type]: { schema: { type: 'object', properties } } } });
const text = { type: 'string' };
const operation = (operationId, summary, rest) => ({ operationId, summary, responses: {}, ...rest });

const DOCUMENT = {
  openapi: '3.1.0',
  info: { title: 'Things', version: '1' },
  paths: {
    '/things': {
      get: operation('read', 'Look up things on the shelf', {
        parameters: [query('id', { type: 'integer' }), query('q', text), query('filter.name', text)],
      }),
      post: operation('write', 'Store a parcel in the depot', {
        parameters: [query('owner', text)],
        requestBody: body('application/json', {
          title: text,
          team: text,
          password: text,
          count: { type: 'integer' },
          tags: { type: 'array', items: text },
        }),
      }),
    },
    '/files': {
      post: operation('upload', 'Upload a file', {
        requestBody: body('multipart/form-data', { file: { type: 'string', format: 'binary' } }),
      }),
    },
  },
};

/** A workspace whose source `api` is a loopback server, with a gateway on it in this process. Retries wait 1 ms. */
export async function apiGateway(reply, source = {}, env = {}) {
  const server = await loopback(reply);
  const w = workspace(env);
  const warnings = [];
  async function open(options) {
    const onWarning = (message) => warnings.push(message);
    const opened = await Gateway.open(new DiskWorkspace(w.dir), { env: w.env, onWarning, ...options });
    onTestFinished(() => opened.close());
    return opened;
  }
  const gateway = await open();
  w.write('api.json', DOCUMENT);
  const policy = { retryDelayMs: 1, ...source.policy };
  await addSource(gateway, 'api', { kind: 'openapi', location: 'api.json', baseUrl: server.url, ...source, policy });

  /** Adds declared tools, as the source `local`. */
  function declare(tools, kind = 'declared', name = 'local') {
    w.write(`${name}.json`, tools);
    return addSource(gateway, name, { kind, paths: [`${name}.json`], policy: { retryDelayMs: 1 } });
  }
  const attempt = (name, args = {}, options = {}) => call(gateway.scoped(), name, args, options);
  return { ...w, server, requests: server.requests, gateway, warnings, open, declare, attempt };
}

/** Replies for `loopback` that never answer, and that drop the connection. */
export const stall = () => undefined;
export const reset = (_, response) => void response.socket.destroy();
