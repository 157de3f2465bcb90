import { ToolfoldError } from '../core/errors.ts';
import { PROXY_NAMES } from './names.ts';
import type { Tool } from './tool.ts';

const PROXY_HOLDERS = Object.values(PROXY_NAMES).flatMap((names) =>
  Object.values(names).map((name) => [name, 'a proxy tool'] as const),
);

const prefixHint = (source: string) =>
  `Add it with another --prefix, or run \`toolfold config set sources.${source}.prefix <prefix>\`.`;

/** Refuses a source whose tool would take the name of another source's tool or of a proxy tool. */
export function refuseCollisions(tools: readonly Tool[], source: string, hint = prefixHint(source)): void {
  const holders = new Map<string, string>(PROXY_HOLDERS);
  for (const tool of tools)
    if (tool.source !== source) holders.set(tool.name.toLowerCase(), `a tool of ${tool.source}`);
  const clash = tools.find((tool) => tool.source === source && holders.has(tool.name.toLowerCase()));
  if (!clash) return;
  const message = `${clash.name} of ${source} would have the same name as ${holders.get(clash.name.toLowerCase())}.`;
  throw new ToolfoldError('name_collision', message, { hint });
}
