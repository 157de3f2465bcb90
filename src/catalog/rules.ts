import { globPattern, isGlob } from '../core/glob.ts';
import type { Exposure, ToolSummary } from '../core/tool.ts';
import type { Override } from '../workspace/config/override.ts';
import type { SourceConfig } from '../workspace/config/source.ts';

type Matchable = Pick<ToolSummary, 'remoteName' | 'endpoint'> & { name: string };

/** A glob matches a tool by its name, its remote name or its endpoint. */
export function toolMatcher(glob: string): (tool: Matchable) => boolean {
  const pattern = globPattern(glob);
  return ({ name, remoteName, endpoint }) =>
    pattern.test(name) || pattern.test(remoteName) || (endpoint !== undefined && pattern.test(endpoint));
}

export interface RuleVerdict {
  exposure: Exposure;
  rule: string;
  override: Override;
}

const merge = (base: Override, nearer: Override): Override => ({
  ...base,
  ...nearer,
  ...(base.fixed && nearer.fixed && { fixed: { ...base.fixed, ...nearer.fixed } }),
  ...(base.policy && nearer.policy && { policy: { ...base.policy, ...nearer.policy } }),
  ...(base.keywords && nearer.keywords && { keywords: [...base.keywords, ...nearer.keywords] }),
});

const compile = (globs: string[] = []) => globs.map((glob) => ({ glob, matches: toolMatcher(glob) }));

/** Compiles a source's allow and deny lists and overrides into the function that judges each of its tools. */
export function sourceRules(config: SourceConfig): (tool: Matchable & { deprecated?: boolean }) => RuleVerdict {
  const allow = compile(config.allow);
  const deny = compile(config.deny);
  const keys = Object.keys(config.tools ?? {});
  const globs = compile(keys.filter(isGlob));
  const exact = new Map(keys.filter((key) => !isGlob(key)).map((key) => [key.toLowerCase(), key]));
  /** Later ones win: globs in the order written, then exact names. */
  const keysFor = (tool: Matchable) => [
    ...globs.filter(({ matches }) => matches(tool)).map(({ glob }) => glob),
    ...new Set(
      [tool.remoteName, tool.endpoint, tool.name].flatMap((text) => exact.get(text?.toLowerCase() ?? '') ?? []),
    ),
  ];
  const defaults = config.defaults ?? {};
  const usual: RuleVerdict = {
    exposure: defaults.exposure ?? 'auto',
    rule: defaults.exposure ? 'source default' : 'default',
    override: defaults,
  };
  const hasRules = keys.length + allow.length + deny.length > 0 || config.enabled === false;

  return (tool) => {
    if (!hasRules && !tool.deprecated) return usual;
    let { override, rule } = usual;
    for (const key of keys.length > 0 ? keysFor(tool) : keys) {
      const nearer = config.tools?.[key] ?? {};
      override = merge(override, nearer);
      if (nearer.exposure) rule = `govern "${key}"`;
    }
    const hiddenBy = (why: string): RuleVerdict => ({ exposure: 'hidden', rule: why, override });
    const denial = deny.find(({ matches }) => matches(tool));
    if (config.enabled === false) return hiddenBy('source disabled');
    if (denial) return hiddenBy(`deny "${denial.glob}"`);
    if (allow.length > 0 && !allow.some(({ matches }) => matches(tool))) return hiddenBy('not on the allow list');
    if (tool.deprecated) return hiddenBy('deprecated');
    return { exposure: override.exposure ?? 'auto', rule, override };
  };
}
