import { Gateway } from '../../src/gateway/gateway.ts';
import { search } from '../../src/gateway/search.ts';
import { MemoryWorkspace } from '../../src/workspace/memory.ts';
import { stateOf } from '../support/catalog.ts';

const operation = (endpoint, remoteName, summary, more = {}) => ({
  endpoint,
  remoteName,
  summary,
  group: endpoint.split('/')[1],
  risk: { GET: 'read', DELETE: 'destructive' }[endpoint.split(' ')[0]] ?? 'write',
  ...more,
});

export const LIBRARY = [
  operation('GET /books/{id}/reviews', 'listBookReviews', 'List the reviews of a book'),
  operation('POST /books/{id}/reviews', 'createBookReview', 'Create a review of a book'),
  operation('GET /books', 'listBooks', 'List books'),
  operation('GET /books/{id}', 'getBook', 'Get a book'),
  operation('POST /books', 'createBook', 'Create a book'),
  operation('DELETE /books/{id}', 'deleteBook', 'Delete a book'),
  operation('GET /loans/{id}', 'loan1', 'A loan'),
  operation('DELETE /loans/{id}', 'loan2', 'A loan'),
  operation('PATCH /loans/{id}', 'loan3', 'A loan', {
    inputSchema: { type: 'object', properties: { body: { $ref: '#/$defs/Loan' } } },
  }),
  operation('POST /members/notifications', 'notify', 'Send a notification', { description: 'Uses the WebHook.' }),
  operation('POST /vault/purge', 'shredArchive', 'Shred the confidential archive'),
];

const Loan = {
  properties: { dueDate: { type: 'string' }, state: { enum: ['overdue'] }, next: { $ref: '#/$defs/Loan' } },
};

export const library = (config = {}) => ({ lib: { offers: LIBRARY, schemas: { Loan }, ...config } });

/** A gateway in memory, with the warnings that it gave. */
export async function opened(sources, settings = {}, env = {}) {
  const workspace = new MemoryWorkspace('.', stateOf(sources, settings));
  const warnings = [];
  const gateway = await Gateway.open(workspace, { env, onWarning: (message) => warnings.push(message) });
  const find = (query, options) => search(gateway.scoped(), query, options);
  const names = async (query, options) => (await find(query, options)).hits.map(({ tool }) => tool.remoteName);
  return { gateway, workspace, warnings, find, names };
}
