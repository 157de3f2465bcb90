import { type ProviderFormat, unlessEmpty } from './provider.ts';
import { keysMatch, objectRoot, plainRoot } from './rules.ts';

const TOOL_SEARCH = { type: 'tool_search_tool_bm25_20251119', name: 'tool_search_tool_bm25' } as const;

export const anthropic = {
  title: 'Anthropic',
  hasToolSearch: true,
  rules: [plainRoot, objectRoot, keysMatch(/^[A-Za-z0-9_.-]{1,64}$/)],
  fragment: (instruction, tools) => ({
    system: instruction || undefined,
    tools: unlessEmpty([
      ...(tools.some(({ isDeferred }) => isDeferred) ? [TOOL_SEARCH] : []),
      ...tools.map(({ name, description, inputSchema, isDeferred }) => ({
        name,
        description,
        input_schema: { ...inputSchema, type: 'object' as const },
        defer_loading: isDeferred || undefined,
      })),
    ]),
  }),
} satisfies ProviderFormat;
