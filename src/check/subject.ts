import type { Catalog } from '../catalog/catalog.ts';
import type { ScopedGateway } from '../gateway/scoped-gateway.ts';
import type { ViewOptions } from '../gateway/view.ts';
import type { Tokenizer } from '../view/tokens.ts';

/** What is being checked. */
export interface CheckSubject {
  scoped: ScopedGateway;
  /** The workspace's whole catalog, which tells a name that is out of scope from one that is wrong. */
  whole: Catalog;
  tokenizer?: Tokenizer;
  /** The view that is budgeted and linted, when it is not the current one. */
  view: ViewOptions;
}

export const OUT_OF_SCOPE = 'it is not about this part of the catalog';
