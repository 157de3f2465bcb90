import type { Catalog } from '../catalog/catalog.ts';
import type { StateStore } from '../core/stores.ts';
import { findTenant } from '../workspace/tenants.ts';
import { rateLimited, takeShare } from './protect/rate-limit.ts';

/** Counts one call, of a tool or a model, against the rate limit of the catalog's tenant. Throws when it is over. */
export async function admitTenant({ config, scope: { tenant } }: Catalog, state: StateStore): Promise<void> {
  const perSecond = findTenant(config, tenant)?.rateLimit;
  if (!perSecond) return;
  const waitMs = await takeShare(state, `Tenant ${tenant}`, perSecond);
  if (waitMs > 0) throw rateLimited(`Tenant ${tenant}`, perSecond, waitMs);
}
