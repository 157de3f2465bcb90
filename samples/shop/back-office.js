// The shop's back office: many plain collections, whose document the server makes up and serves at /back-office.json.

export const COLLECTIONS =
  'supplier warehouse shelf_label pallet carrier shipment invoice payment budget expense shift timesheet campaign newsletter'.split(
    ' ',
  );

const id = { name: 'id', in: 'path', required: true, schema: { type: 'integer' } };
const record = { type: 'object', properties: { name: { type: 'string' }, note: { type: 'string' } } };
const requestBody = { required: true, content: { 'application/json': { schema: record } } };

function pathsOf(noun) {
  const operation = (verb, plural, more) => ({
    operationId: `${verb.toLowerCase()}_${noun}${plural}`,
    summary: `${verb} ${plural ? 'all' : 'one'} ${noun.replace('_', ' ')}${plural}`,
    tags: [`${noun}s`],
    responses: { 200: { description: 'Done' } },
    ...more,
  });
  return [
    [`/${noun}s`, { get: operation('List', 's'), post: operation('Create', '', { requestBody }) }],
    [
      `/${noun}s/{id}`,
      {
        parameters: [id],
        get: operation('Get', ''),
        put: operation('Update', '', { requestBody }),
        delete: operation('Delete', ''),
      },
    ],
  ];
}

export const document = {
  openapi: '3.1.0',
  info: { title: 'Back office', description: 'Suppliers, stock, accounts and staff.', version: '1.0.0' },
  servers: [{ url: '/' }],
  paths: Object.fromEntries(COLLECTIONS.flatMap(pathsOf)),
};
