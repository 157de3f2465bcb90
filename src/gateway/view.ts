import type { Stage } from '../core/tool.ts';
import { type Layout, type Plan, planAt } from '../view/plan.ts';
import { chooseStage, type Fold } from '../view/stage.ts';
import type { View } from '../view/types.ts';
import type { Lens } from './lens.ts';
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
  flat ? 'FLAT' : (stage ?? (await foldOf(lens)).stage);

export async function planOf(lens: Lens, options?: ViewOptions): Promise<Plan> {
  const layout = await layoutOf(lens, options);
  return lens.memo(`plan ${layout}`, () => planAt(lens.catalog, layout));
}

/** All that a model is given. Every face takes it from here. Callers must not change it. */
export async function viewOf(lens: Lens, options?: ViewOptions): Promise<View> {
  const [plan, { renderView }] = await Promise.all([planOf(lens, options), import('../view/view.ts')]);
  return lens.memo(`view ${plan.layout}`, () => renderView(lens.catalog, plan));
}
