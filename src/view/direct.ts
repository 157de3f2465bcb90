import type { Catalog } from '../catalog/catalog.ts';
import type { Plan } from './plan.ts';

/** A model picks less well among many tools, so giving it many directly is worth a warning. */
export function directWarning({ settings }: Catalog, { own }: Plan): string | undefined {
  if (own.length <= settings.directWarning) return undefined;
  return `${own.length} tools are given directly, over directWarning (${settings.directWarning}). Fold some with \`toolfold govern <glob> --exposure auto\`.`;
}
