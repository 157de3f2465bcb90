import type http from 'node:http';
import http2 from 'node:http2';
import { messageOf, ToolfoldError } from '../../core/errors.ts';

export interface Certificate {
  cert: string;
  key: string;
}

/**
 * A server for HTTP/2 and 1.1 over TLS. HTTP/2's requests and responses have all that the routes use of the others',
 * except that `setHeader` returns nothing.
 */
export function secureServer(certificate: Certificate, listener: http.RequestListener, keepAliveMs: number) {
  const sessions = new Set<http2.ServerHttp2Session>();
  let server: http2.Http2SecureServer;
  try {
    server = http2.createSecureServer({ ...certificate, allowHTTP1: true, settings: { maxConcurrentStreams: 1000 } });
  } catch (cause) {
    const hint = 'Give a certificate and its own private key, both in PEM, with no passphrase.';
    throw new ToolfoldError('invalid_file', `The certificate or its key cannot be used: ${messageOf(cause)}`, {
      hint,
      cause,
    });
  }
  Object.assign(server, { keepAliveTimeout: keepAliveMs });
  server.addListener('request', listener as (...given: unknown[]) => void);
  server.on('session', (session) => {
    sessions.add(session.once('close', () => sessions.delete(session)));
    // The streams that are open still finish.
    session.setTimeout(keepAliveMs, () => session.close());
  });
  const closeSessions = () => {
    for (const session of sessions) session.close();
  };
  return { server, closeSessions };
}
