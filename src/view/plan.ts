import type { Catalog } from '../catalog/catalog.ts';
import type { Tool } from '../catalog/tool.ts';
import { compareText } from '../core/text.ts';
import type { Stage } from '../core/tool.ts';
import type { ProxyDefinition } from './proxy-tools.ts';
import { isFolded } from './stage.ts';

/** A stage, or `FLAT`: every visible tool as a tool of its own, as a model would get them with no gateway. */
export type Layout = Stage | 'FLAT';

/** Where each tool goes in a view. Making one reads no definition. */
export interface Plan<Proxy extends ProxyDefinition = ProxyDefinition> {
  layout: Layout;
  proxies: readonly Proxy[];
  /** Given as tools of their own. */
  own: readonly Tool[];
  /** Reached through the proxy tools. In FULL, their definitions are in the instruction. */
  proxied: readonly Tool[];
}

export const hasProxy = ({ proxies }: Plan, role: string): boolean => proxies.some((proxy) => proxy.role === role);

/** `proxies` are all that there are. Each says whether it is offered. */
export function planAt<Proxy extends ProxyDefinition>(
  catalog: Catalog,
  layout: Layout,
  proxies: readonly Proxy[],
): Plan<Proxy> {
  const unfoldsAuto = layout === 'FULL' && catalog.proxyStyle === 'tool';
  const isOwn = (tool: Tool) => layout === 'FLAT' || !isFolded(tool) || (unfoldsAuto && tool.exposure === 'auto');
  // By name, so that the order in which a source lists its tools changes no byte.
  const byName = (tools: Tool[]) => tools.sort((a, b) => compareText(a.name, b.name));
  const proxied = catalog.tools.filter((tool) => !isOwn(tool));
  const stage = layout === 'FLAT' || proxied.length === 0 ? undefined : layout;
  return {
    layout,
    proxies: proxies.filter((proxy) => proxy.isOffered(catalog, stage)),
    own: byName(catalog.tools.filter(isOwn)),
    proxied: layout === 'SEARCH' ? proxied : byName(proxied),
  };
}
