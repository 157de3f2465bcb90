import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, ToolfoldError } from '../../core/errors.ts';

/** Where the browser comes back to once the person has signed in. */
export interface Callback {
  url: string;
  /** Only a visit that carries this is believed. */
  state: string;
  visited: Promise<URLSearchParams>;
  close(): void;
}

export async function listenForCallback(port = 0): Promise<Callback> {
  const state = randomUUID();
  const server = http.createServer();
  const visited = new Promise<URLSearchParams>((resolve) => {
    server.on('request', (request, response) => {
      const query = new URLSearchParams(request.url?.replace(/^[^?]*/, ''));
      const isOurs = query.get('state') === state;
      response.writeHead(isOurs ? 200 : 400, { 'content-type': 'text/plain', connection: 'close' });
      if (isOurs) response.end('You can close this page and go back to toolfold.', () => resolve(query));
      else response.end('This is not the sign-in that toolfold is waiting for.');
    });
  });
  await once(server.listen(port, '127.0.0.1'), 'listening').catch((cause) => {
    throw new ToolfoldError('usage', `Cannot listen on port ${port}: ${messageOf(cause)}`, {
      hint: 'Give another --port.',
    });
  });
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`;
  return { url, state, visited, close: () => server.close().closeAllConnections() };
}
