/** A saved `tools/list` result with these names. */
export const toolList = (...names) => ({
  tools: names.map((name) => ({
    name,
    description: `Runs ${name}`,
    inputSchema: { type: 'object', properties: { owner: { type: 'string' }, count: { type: 'integer' } } },
  })),
});

/** An OpenAPI document with a GET for each name. */
export const apiWith = (...names) => ({
  openapi: '3.0.3',
  info: { title: 'Depot', version: '1' },
  servers: [{ url: 'http://127.0.0.1:9' }],
  paths: Object.fromEntries(
    names.map((name) => [`/${name}`, { get: { operationId: name, responses: { 200: { description: 'OK' } } } }]),
  ),
});
