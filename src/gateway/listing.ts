import type { DecidedBy } from '../catalog/rules.ts';
import type { Exposure, Risk } from '../core/tool.ts';
import type { Tokenizer } from '../view/tokens.ts';
import { toolTokens } from './counting.ts';
import type { ScopedGateway } from './scoped-gateway.ts';
import { planOf } from './view.ts';

/** One tool, as `list` gives it. */
export interface Listing {
  name: string;
  source: string;
  remoteName: string;
  group: string;
  description: string;
  endpoint?: string;
  version?: string;
  exposure: Exposure;
  risk: Risk;
  confirm: boolean;
  /** As a tool of its own. */
  tokens: number;
  /** How the model gets it at the current stage. */
  given: 'directly' | 'by proxy' | 'never';
  /** What decided that. */
  rule: string;
  decidedBy: DecidedBy;
}

export async function listTools(
  scoped: ScopedGateway,
  { all, tokenizer }: { all?: boolean; tokenizer?: Tokenizer } = {},
): Promise<Listing[]> {
  const tools = all ? scoped.catalog.all : scoped.catalog.tools;
  const plan = await planOf(scoped);
  const own = new Set(plan.own);
  const tokens = await toolTokens(scoped, tools, tokenizer);
  return tools.map((tool) => {
    const { name, source, remoteName, group, summary, endpoint, version, exposure, risk, confirm } = tool;
    const given = exposure === 'hidden' ? 'never' : own.has(tool) ? 'directly' : 'by proxy';
    const rule = tool.rule === 'default' ? `stage ${plan.layout}` : tool.rule;
    return {
      name,
      source,
      remoteName,
      group,
      description: summary,
      endpoint,
      version,
      exposure,
      risk,
      confirm,
      tokens: tokens.get(tool) ?? 0,
      given,
      rule,
      decidedBy: tool.decidedBy,
    };
  });
}
