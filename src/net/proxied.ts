import { unescape as percentDecode } from 'node:querystring';
import { type Dispatcher, ProxyAgent, request } from 'undici';
import { receivedHeaders } from './headers.ts';
import type { Hop, OpenResponse } from './message.ts';

/**
 * undici heeds a request's signal only once its tunnel is open, so a proxy that stalls would hold it for ever. Each
 * request therefore borrows an agent of its own, whose sockets can be closed without harm to any other.
 */
interface ProxyRoute {
  agent: ProxyAgent;
  sockets: AbortController;
}

const idleLanes = new Map<string, ProxyRoute[]>();

function newLane(proxy: URL, tls: Hop['tls']): ProxyRoute {
  const sockets = new AbortController();
  const agent = new ProxyAgent({
    uri: proxy.href,
    proxyTls: { signal: sockets.signal } as ProxyAgent.Options['proxyTls'],
    requestTls: tls,
    // Plain HTTP is forwarded, as many proxies open tunnels only to port 443.
    proxyTunnel: false,
  });
  return { agent, sockets };
}

const reportingStart =
  (onStart: () => void): Dispatcher.DispatcherComposeInterceptor =>
  (dispatch) =>
  (options, handler) =>
    dispatch(options, {
      onRequestStart(...event) {
        onStart();
        handler.onRequestStart?.(...event);
      },
      onResponseStart: (...event) => handler.onResponseStart?.(...event),
      onResponseData: (...event) => handler.onResponseData?.(...event),
      onResponseEnd: (...event) => handler.onResponseEnd?.(...event),
      onResponseError: (...event) => handler.onResponseError?.(...event),
    });

export async function sendProxied({ url, onConnected, tls, ...hop }: Hop, proxy: URL): Promise<OpenResponse> {
  const key = JSON.stringify([proxy, tls]);
  const idle = idleLanes.get(key) ?? [];
  idleLanes.set(key, idle);
  const lane = idle.pop() ?? newLane(proxy, tls);
  const hangUp = () => lane.sockets.abort();
  hop.signal?.addEventListener('abort', hangUp);
  // Node's client sends the user and password of a URL by itself.
  const user = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64');
  try {
    const { statusCode, headers, body } = await request(url, {
      ...hop,
      headers: url.username || url.password ? { authorization: `Basic ${user}`, ...hop.headers } : hop.headers,
      dispatcher: lane.agent.compose(reportingStart(onConnected)),
      // The caller's signal is the only timeout.
      headersTimeout: 0,
      bodyTimeout: 0,
    });
    body.once('end', () => idle.push(lane));
    return { status: statusCode, headers: receivedHeaders(headers), url: url.href, body };
  } finally {
    hop.signal?.removeEventListener('abort', hangUp);
  }
}
