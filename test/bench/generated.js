// An API document of any size, the same on every run.

const SYLLABLES = 'ba co di fen gor hul ja kem lo mir nov pex qua ril sto tur vas wik yor zel'.split(' ');
const NOUNS = 'order invoice customer payment ticket report device shipment contract project'.split(' ');
const OPERATIONS = [
  ['get', '', 'List'],
  ['post', '', 'Create'],
  ['get', '/{id}', 'Get'],
  ['patch', '/{id}', 'Update'],
  ['delete', '/{id}', 'Delete'],
];

/** A made-up word for each number. */
const wordFor = (number) =>
  [...(number + 400).toString(20)].map((digit) => SYLLABLES[Number.parseInt(digit, 20)]).join('');

/** Words whose frequencies fall off as in real text. */
const proseFor = (seed, length) =>
  Array.from({ length }, (_, at) => wordFor(Math.floor(8000 ** (((seed * 31 + at) * 0.6180339887) % 1)))).join(' ');

/** What the nth of the document's resources is called. Each has five operations. */
export const resourceName = (number) => `${wordFor(Math.floor(number / NOUNS.length))} ${NOUNS[number % NOUNS.length]}`;

export function generatedApi(toolCount) {
  const [paths, schemas] = [{}, {}];
  for (let number = 0; number < toolCount / OPERATIONS.length; number++) {
    const name = resourceName(number);
    const id = name.replace(' ', '_');
    const field = (at) => [
      wordFor((number + at * 97) % 900),
      { type: 'string', description: proseFor(number + at, 6) },
    ];
    schemas[id] = { type: 'object', properties: Object.fromEntries([0, 1, 2, 3, 4].map(field)) };
    const content = { 'application/json': { schema: { $ref: `#/components/schemas/${id}` } } };
    for (const [at, [method, tail, verb]] of OPERATIONS.entries()) {
      const path = `/${name.replace(' ', '/')}s${tail}`;
      paths[path] ??= {};
      paths[path][method] = {
        operationId: `${verb.toLowerCase()}_${id}`,
        summary: `${verb} a ${name}`,
        description: `${verb}s a ${name} of the account. ${proseFor(number * 5 + at, 20)}.`,
        tags: [wordFor(number % 200)],
        parameters: [
          { name: tail ? 'id' : 'page', in: tail ? 'path' : 'query', required: !!tail, schema: { type: 'string' } },
        ],
        requestBody: /^p/.test(method) ? { content } : undefined,
        responses: { 200: { description: 'Done', content } },
      };
    }
  }
  const info = { title: 'Generated', version: '1' };
  return { openapi: '3.0.3', info, servers: [{ url: 'http://127.0.0.1:9' }], paths, components: { schemas } };
}
