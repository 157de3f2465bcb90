import { once } from 'node:events';
import http from 'node:http';
import { type AddressInfo, isIPv6, type Server, type Socket } from 'node:net';
import { messageOf, systemCodeOf, ToolfoldError } from '../../core/errors.ts';
import type { Service } from '../service.ts';
import { Guard, type GuardOptions } from './guard.ts';
import type { HttpRoute } from './route.ts';
import { Router } from './router.ts';
import type { Certificate } from './secure.ts';

export interface HttpOptions extends GuardOptions {
  /** 0 takes any free one. */
  port: number;
  tls?: Certificate;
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
  const busy = new Set<Socket>();
  const listener: http.RequestListener = (request, response) => {
    const { socket } = request;
    if (request.httpVersionMajor === 1) {
      busy.add(socket);
      // A connection that was busy when the drain began is closed as soon as it is not.
      response.once('close', () => busy.delete(socket) && !server.listening && socket.end());
    }
    void router.handle(request, response);
  };
  const secure = options.tls && (await import('./secure.ts')).secureServer(options.tls, listener, KEEP_ALIVE_MS);
  const server: Server = secure?.server ?? http.createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, listener);
  const sockets = new Set<Socket & { alpnProtocol?: unknown }>();
  server.on(secure ? 'secureConnection' : 'connection', (socket: Socket) =>
    sockets.add(socket.once('close', () => sockets.delete(socket))),
  );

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
    url: `${secure ? 'https' : 'http'}://${isIPv6(host) ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`,
    async drain(graceMs) {
      const closed = once(server.close(), 'close', { signal: AbortSignal.timeout(graceMs) });
      secure?.closeSessions();
      // Node would wait for a connection that was opened ahead and never used, and with TLS for an idle one too.
      for (const socket of sockets) {
        if (secure ? socket.alpnProtocol !== 'h2' && !busy.has(socket) : socket.bytesRead === 0) socket.destroy();
      }
      await closed.catch(() => {
        for (const socket of sockets) socket.destroy();
      });
    },
  };
}
