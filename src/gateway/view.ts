import type { Stage } from '../core/tool.ts';
import { type Layout, type Plan, planAt } from '../view/plan.ts';
import { chooseStage, type Fold } from '../view/stage.ts';
import { loadCounter, type Tokenizer, type ViewTokens, viewTokens } from '../view/tokens.ts';
import type { View } from '../view/types.ts';
import type { Lens, Pin } from './lens.ts';
import { tokensAt } from './tokens.ts';

export interface ViewOptions {
  /** In place of the stage that the catalog is at. */
  stage?: Stage;
  /** Every visible tool as a tool of its own. */
  flat?: boolean;
}

/** The stage that the catalog is at. Tokens are counted only when there is a token budget. */
export const foldOf = (lens: Lens): Promise<Fold> =>
  lens.memo('fold', () => chooseStage(lens.catalog, async (stage) => (await tokensAt(lens, stage)).total));

export const layoutOf = async (lens: Lens, { stage, flat }: ViewOptions = {}): Promise<Layout> =>
  lens.pin?.layout ?? (flat ? 'FLAT' : (stage ?? (await foldOf(lens)).stage));

/** A tool that was hidden since the run began is in neither list. */
function pinnedPlan(lens: Lens, { layout, proxies, own }: Pin): Plan {
  const names = new Set(own);
  const { tools } = lens.catalog;
  const toolsThat = (isOwn: boolean) => tools.filter(({ name }) => names.has(name) === isOwn);
  return lens.memo(`plan ${layout} ${proxies} ${own}`, () => ({
    layout,
    proxies,
    own: toolsThat(true),
    proxied: toolsThat(false),
  }));
}

export async function planOf(lens: Lens, options?: ViewOptions): Promise<Plan> {
  if (lens.pin) return pinnedPlan(lens, lens.pin);
  const layout = await layoutOf(lens, options);
  return lens.memo(`plan ${layout}`, () => planAt(lens.catalog, layout));
}

/** All that a model is given. Every face takes it from here. Callers must not change it. */
export async function viewOf(lens: Lens, options?: ViewOptions): Promise<View> {
  if (lens.pin) return lens.pin.view;
  const [plan, { renderView }] = await Promise.all([planOf(lens, options), import('../view/view.ts')]);
  return lens.memo(`view ${plan.layout}`, () => renderView(lens.catalog, plan));
}

/** The view with its token counts, as `render-instruction --json` gives it. */
export async function countedView(
  lens: Lens,
  options: ViewOptions & { tokenizer?: Tokenizer } = {},
): Promise<View & { tokens: ViewTokens }> {
  const view = await viewOf(lens, options);
  const { tokenizer } = options;
  const tokens = lens.pin
    ? viewTokens(view, await loadCounter(tokenizer))
    : await tokensAt(lens, await layoutOf(lens, options), tokenizer);
  return { ...view, tokens };
}
