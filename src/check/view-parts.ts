import type { Tool } from '../catalog/tool.ts';
import { toolTokens } from '../gateway/counting.ts';
import { tokensAt } from '../gateway/tokens.ts';
import { planOf } from '../gateway/view.ts';
import { signature } from '../view/detail/signature.ts';
import { frameAt } from '../view/instruction.ts';
import { proxyViewTool } from '../view/proxy-tools.ts';
import { loadCounter } from '../view/tokens.ts';
import { definedIn } from '../view/view.ts';
import type { Contributor } from './result.ts';
import type { CheckSubject } from './subject.ts';

export const asContributors = (counts: Map<Tool, number>): Contributor[] =>
  [...counts].map(([{ name }, tokens]) => ({ name, tokens }));

export const totalOf = (parts: readonly Contributor[]): number => parts.reduce((sum, { tokens }) => sum + tokens, 0);

/** Where a view's tokens go: to tools where it defines them, and to groups where it lists them. They add up to it. */
export async function viewParts({ scoped, view, tokenizer }: Omit<CheckSubject, 'whole'>): Promise<Contributor[]> {
  const { catalog } = scoped;
  const plan = await planOf(scoped, view);
  const { layout } = plan;
  const count = await loadCounter(tokenizer);
  const parts = [
    ...asContributors(await toolTokens(scoped, plan.own, tokenizer)),
    ...definedIn(plan).map((tool) => ({ name: tool.name, tokens: count(signature(catalog, tool)) })),
    {
      name: 'the proxy tools',
      tokens: count(plan.proxies.map((proxy) => JSON.stringify(proxyViewTool(catalog, proxy))).join()),
    },
  ];
  if (layout === 'SUMMARY' || layout === 'LIST') {
    const listing = (tools: Tool[]) =>
      count(
        Object.values(frameAt(catalog, layout, { ...plan, proxied: tools }))
          .flat()
          .join('\n\n'),
      );
    const groups = new Map<string, Tool[]>();
    for (const tool of plan.proxied) groups.get(tool.group)?.push(tool) ?? groups.set(tool.group, [tool]);
    const bare = listing([]);
    for (const [group, tools] of groups) parts.push({ name: `group ${group}`, tokens: listing(tools) - bare });
  }
  const { total } = await tokensAt(scoped, layout, tokenizer);
  return [...parts, { name: 'the rest of the view', tokens: total - totalOf(parts) }];
}
