import { workspace } from './cli.ts';
import { loopback } from './http.ts';

export const TEXT = { type: 'string' };
export const operation = (operationId, rest) => ({ operationId, summary: operationId, responses: {}, ...rest });
export const parameter = (where, name, rest) => ({
  in: where,
  name,
  required: where === 'path',
  schema: TEXT,
  ...rest,
});
export const content = (schema, type = 'application/json') => ({ description: 'OK', content: { [type]: { schema } } });
export const object = (properties, rest) => ({ type: 'object', properties, ...rest });
export const openapi = (paths, rest) => ({ openapi: '3.0.3', info: { title: 'Depot', version: '1' }, paths, ...rest });
export const queryOf = ({ url }) => Object.fromEntries(new URL(url, 'http://host').searchParams);

/** A document with one operation, `rows`, that takes these query parameters. */
export const listing = (...names) =>
  openapi({ '/rows': { get: operation('rows', { parameters: names.map((name) => parameter('query', name)) }) } });

/** A workspace whose source `api` is `document`, on a loopback server. */
export async function served(document, reply, flags = [], env = {}) {
  const server = await loopback(reply);
  const w = workspace(env);
  await w.text('add-api', w.write('api.json', document), '--name', 'api', '--base-url', server.url, ...flags);
  w.edit((config) => Object.assign(config, { policy: { retryDelayMs: 1 } }));

  /** The request that a call makes. */
  async function sent(tool, args, ...more) {
    await w.text('call', tool, '--args', JSON.stringify(args), ...more);
    return server.requests.at(-1);
  }

  /** What a model gets for one use of a tool of the view. */
  async function play(tool, args) {
    return (await w.runWith({ input: `${tool} ${JSON.stringify(args)}` }, 'repl')).stdout.trimEnd();
  }
  return { ...w, ...server, sent, play };
}
