import { unescape as percentDecode } from 'node:querystring';
import { type Dispatcher, ProxyAgent, request } from 'undici';
import { receivedHeaders } from './headers.ts';
import type { Hop, OpenResponse } from './message.ts';

const agents = new Map<string, ProxyAgent>();

function agentFor({ href }: URL): ProxyAgent {
  // Plain HTTP is forwarded, as many proxies open tunnels only to port 443. The caller's signal is the only timeout.
  const agent =
    agents.get(href) ?? new ProxyAgent({ uri: href, proxyTunnel: false, headersTimeout: 0, bodyTimeout: 0 });
  agents.set(href, agent);
  return agent;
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

export async function sendProxied({ url, onConnected, ...hop }: Hop, proxy: URL): Promise<OpenResponse> {
  const dispatcher = agentFor(proxy).compose(reportingStart(onConnected));
  // Node's client sends the user and password of a URL by itself.
  const user = Buffer.from(percentDecode(`${url.username}:${url.password}`)).toString('base64');
  const sent = url.username || url.password ? { authorization: `Basic ${user}`, ...hop.headers } : hop.headers;
  const { statusCode, headers, body } = await request(url, { ...hop, headers: sent, dispatcher });
  return { status: statusCode, headers: receivedHeaders(headers), url: url.href, body };
}
