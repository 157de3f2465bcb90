import { once } from 'node:events';
import http from 'node:http';
import { type AddressInfo, isIPv6, type Socket } from 'node:net';
import { messageOf, systemCodeOf, ToolfoldError } from '../../core/errors.ts';
import type { Service } from '../service.ts';
import { Guard, type GuardOptions } from './guard.ts';
import type { HttpRoute } from './route.ts';
import { Router } from './router.ts';

export interface HttpOptions extends GuardOptions {
  /** 0 takes any free one. */
  port: number;
}

export interface HttpServer {
  url: string;
  /** Takes no new connection, and lets the requests in flight finish, for up to `graceMs`. */
  drain(graceMs: number): Promise<void>;
}

/** Longer than load balancers keep an idle connection, so that they never reuse one that is being closed. */
const KEEP_ALIVE_MS = 65_000;

export async function listen(
  service: Service,
  routes: readonly HttpRoute[],
  options: HttpOptions,
): Promise<HttpServer> {
  const router = new Router(service, new Guard(service, options), routes);
  const server = http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    // A connection that was busy when the drain began is closed as soon as it is not.
    response.once('finish', () => server.listening || request.socket.end());
    void router.handle(request, response);
  });
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));

  const { host, port } = options;
  await once(server.listen(port, host), 'listening').catch((cause: unknown) => {
    const isTaken = systemCodeOf(cause) === 'EADDRINUSE';
    const message = isTaken ? `Port ${port} is in use.` : `Cannot listen on ${host}, port ${port}: ${messageOf(cause)}`;
    throw new ToolfoldError('usage', message, {
      hint: 'Give another port or address. Port 0 takes any free one.',
      cause,
    });
  });
  return {
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async drain(graceMs) {
      const deadline = setTimeout(() => server.closeAllConnections(), graceMs);
      // Node closes the connections that are idle, but would wait for one that was opened ahead and never used.
      for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
      await once(server.close(), 'close');
      clearTimeout(deadline);
    },
  };
}
