import { SocksProxyAgent } from 'socks-proxy-agent';
import { sendDirect } from './direct.ts';
import type { Hop, OpenResponse } from './message.ts';

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

export async function sendBySocks(hop: Hop, proxy: URL): Promise<OpenResponse> {
  let isConnected = false;
  const onConnected = () => {
    isConnected = true;
    hop.onConnected();
  };
  return sendDirect({ ...hop, onConnected }, new SocksProxyAgent(proxy)).catch((error) => {
    // ALL_PROXY often outlives its tunnel, which is no reason to fail a server on this machine.
    if (isConnected || hop.signal?.aborted || !LOOPBACK.test(hop.url.hostname)) throw error;
    return sendDirect(hop);
  });
}
