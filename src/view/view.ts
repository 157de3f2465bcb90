import type { Catalog } from '../catalog/catalog.ts';
import type { Tool } from '../catalog/tool.ts';
import { standalone } from '../schema/standalone.ts';
import { signature } from './detail/signature.ts';
import { DIRECT_FRAME, type Frame, frameAt } from './instruction.ts';
import type { Plan } from './plan.ts';
import { proxyViewTool } from './proxy-tools.ts';
import type { View, ViewTool } from './types.ts';

export const PARAGRAPH_BREAK = '\n\n';

export function viewTool(catalog: Catalog, tool: Tool): ViewTool {
  const { description, inputSchema } = catalog.definition(tool);
  return { name: tool.name, description, inputSchema: standalone(inputSchema, catalog.schemas(tool), 'input') };
}

function frameOf(catalog: Catalog, plan: Plan): Frame {
  const { layout, own, proxied } = plan;
  if (layout === 'FLAT' || own.length + proxied.length === 0) return { before: [], after: [] };
  return proxied.length === 0 ? DIRECT_FRAME : frameAt(catalog, layout, plan);
}

/** The tools whose full definitions a plan puts in the instruction. */
export const definedIn = ({ layout, proxied }: Plan): readonly Tool[] => (layout === 'FULL' ? proxied : []);

/** A pure function of the catalog: the same input gives the same bytes. Only counting passes its own `defined`. */
export function renderView(catalog: Catalog, plan: Plan, defined = definedIn(plan)): View {
  const { before, after } = frameOf(catalog, plan);
  const instruction = [...before, ...defined.map((tool) => signature(catalog, tool)), ...after].join(PARAGRAPH_BREAK);
  const proxies = plan.proxies.map((proxy) => proxyViewTool(catalog, proxy));
  const tools = [...proxies, ...plan.own.map((tool) => viewTool(catalog, tool))];
  const stage = plan.layout === 'FLAT' ? 'FULL' : plan.layout;

  const [carrier] = proxies;
  if (!carrier || catalog.settings.instructionIn !== 'tool') return { stage, instruction, tools };
  carrier.description += PARAGRAPH_BREAK + instruction;
  return { stage, instruction: '', tools };
}
