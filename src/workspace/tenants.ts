import type { Config } from './config/config.ts';
import type { TenantConfig } from './config/tenant.ts';

/** A tenant's settings, or `undefined` when there is no name or no such tenant. */
export const findTenant = ({ tenants = {} }: Config, name: string | undefined): TenantConfig | undefined =>
  name !== undefined && Object.hasOwn(tenants, name) ? tenants[name] : undefined;
