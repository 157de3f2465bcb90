import type { Catalog } from '../catalog/catalog.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { DiscoverOptions } from '../sources/source.ts';
import { previewRefresh } from './diff/diff.ts';
import { sizeOf } from './diff/source-diff.ts';
import { countsText, shortLines } from './diff/text.ts';
import { atMost, type CheckResult, verdict } from './result.ts';

/** The one check that reaches the sources. One that cannot be asked fails. */
export async function checkDrift(gateway: Gateway, catalog: Catalog, options: DiscoverOptions): Promise<CheckResult[]> {
  const names = catalog.sources.filter(({ config }) => config.enabled !== false).map(({ name }) => name);
  const { sources } = await previewRefresh(gateway, names, options);
  return sources.map((outcome) => {
    const name = `drift:${outcome.source}`;
    if (!outcome.ok) {
      const { message, hint } = outcome.error;
      return {
        name,
        ...verdict(false),
        actual: null,
        limit: 0,
        message: 'could not be asked',
        findings: [message],
        hint,
      };
    }
    const hint = `See it all with \`toolfold diff ${outcome.source}\`, and accept it with \`toolfold refresh\`.`;
    const result = atMost(name, sizeOf(outcome), 0, 'change', { findings: shortLines(outcome), hint });
    return {
      ...result,
      message: result.ok ? 'matches its snapshot' : `differs from its snapshot: ${countsText(outcome)}`,
    };
  });
}
