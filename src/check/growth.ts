import type { Scope } from '../catalog/scope.ts';
import { formatNumber, plural } from '../core/text.ts';
import type { Gateway } from '../gateway/gateway.ts';
import type { ScopedGateway } from '../gateway/scoped-gateway.ts';
import { tokensAt } from '../gateway/tokens.ts';
import { layoutOf } from '../gateway/view.ts';
import { findTenant } from '../workspace/tenants.ts';
import { stateAt } from './git.ts';
import { asWarning, atMost, biggest, type CheckResult, verdict } from './result.ts';
import type { CheckSubject } from './subject.ts';
import { viewParts } from './view-parts.ts';

export const DEFAULT_GROWTH = '10%';

/** The same part of the catalog at a git ref, if it had any tools there. */
async function scopedAt(gateway: Gateway, ref: string, scope: Scope): Promise<ScopedGateway | undefined> {
  const { workspace, secrets } = gateway.runtime;
  const state = await stateAt(ref, workspace.dir, secrets.env);
  if (!state || (scope.tenant !== undefined && !findTenant(state.config, scope.tenant))) return;
  const sources = scope.sources?.filter((name) => state.snapshots.has(name));
  const scoped = gateway.scopedOn(state, { ...scope, sources });
  return scoped.catalog.sources.length > 0 ? scoped : undefined;
}

/** `most` is in tokens, or a percentage of the view at `ref`. */
export async function checkGrowth(
  gateway: Gateway,
  subject: CheckSubject,
  { ref, scope, most = DEFAULT_GROWTH }: { ref: string; scope: Scope; most?: number | string },
): Promise<CheckResult> {
  const base = await scopedAt(gateway, ref, scope);
  const unmeasured = { name: 'growth', actual: null, limit: most };
  if (!base) return { ...unmeasured, ...verdict(true), message: `new since ${ref}: there is nothing to compare with` };
  // Failing here would fail the very change that fixes the base.
  const lost = base.catalog.sources.find(({ problem, config }) => problem && config.enabled !== false);
  if (lost)
    return asWarning({ ...unmeasured, ...verdict(false), message: `${lost.name} has no saved tools at ${ref}` });

  const sizeOf = async (scoped: ScopedGateway) =>
    (await tokensAt(scoped, await layoutOf(scoped, subject.view), subject.tokenizer)).total;
  const [before, after] = [await sizeOf(base), await sizeOf(subject.scoped)];
  const limit = typeof most === 'number' ? most : Math.floor((before * Number.parseFloat(most)) / 100);
  const hint = 'If the growth is meant, raise checks.maxGrowth (--max-growth).';
  const result = atMost('growth', after - before, limit, 'token', { hint });
  const change = `${after < before ? '-' : '+'}${plural(Math.abs(after - before), 'token')}`;
  const allowed = `${formatNumber(limit)}${typeof most === 'string' ? ` (${most})` : ''}`;
  const message = `${change} since ${ref} (${formatNumber(before)} → ${formatNumber(after)}), limit ${allowed}`;
  if (result.ok) return { ...result, message };

  const earlier = new Map((await viewParts({ ...subject, scoped: base })).map(({ name, tokens }) => [name, tokens]));
  const grown = (await viewParts(subject)).map(({ name, tokens }) => ({
    name,
    tokens: tokens - (earlier.get(name) ?? 0),
  }));
  return { ...result, message: `${message}: ${formatNumber(result.excess ?? 0)} over`, contributors: biggest(grown) };
}
