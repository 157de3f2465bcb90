import type { Catalog } from '../../catalog/catalog.ts';
import { callProxy } from './call-proxy.ts';
import { detailProxy } from './detail-proxy.ts';
import type { ProxyTool } from './proxy.ts';
import { readonlyProxy } from './readonly-proxy.ts';
import { scriptProxy } from './script-proxy.ts';
import { searchProxy } from './search-proxy.ts';

/** In the order that a view gives them. */
export const PROXIES: readonly ProxyTool[] = [searchProxy, detailProxy, callProxy, readonlyProxy, scriptProxy];

/** The names, in both styles, of the proxy tools that a catalog has when it is folded furthest. */
export const proxyNames = (catalog: Catalog): string[] =>
  PROXIES.flatMap((proxy) => (proxy.isOffered(catalog, 'SEARCH') ? Object.values(proxy.names) : []));
