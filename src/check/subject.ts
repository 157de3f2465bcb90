import type { Catalog } from '../catalog/catalog.ts';
import type { ScopedGateway } from '../gateway/scoped-gateway.ts';
import type { ViewOptions } from '../gateway/view.ts';
import type { Tokenizer } from '../view/tokens.ts';
import type { SnapshotCheck } from '../workspace/config/checks.ts';
import type { Base } from './base.ts';

/** What is being checked. */
export interface CheckSubject {
  scoped: ScopedGateway;
  /** The workspace's whole catalog, which tells a name that is out of scope from one that is wrong. */
  whole: Catalog;
  tokenizer?: Tokenizer;
  /** The view that is budgeted and linted, when it is not the current one. */
  view: ViewOptions;
  base?: Base;
  /** Those that were written of the same part of the catalog. */
  snapshots: readonly SnapshotCheck[];
}

export const OUT_OF_SCOPE = 'it is not about this part of the catalog';
