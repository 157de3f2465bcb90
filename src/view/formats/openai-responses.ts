import { openai } from './openai.ts';
import { type ProviderFormat, unlessEmpty } from './provider.ts';

export const openaiResponses = {
  ...openai,
  hasToolSearch: true,
  fragment: (instruction, tools) => ({
    instructions: instruction || undefined,
    tools: unlessEmpty([
      ...(tools.some(({ isDeferred }) => isDeferred) ? [{ type: 'tool_search' as const }] : []),
      ...tools.map(({ name, description, inputSchema, isDeferred }) => ({
        type: 'function' as const,
        name,
        description,
        parameters: inputSchema,
        // Strict is this API's default, and has no room for optional arguments or free-form objects.
        strict: false,
        defer_loading: isDeferred || undefined,
      })),
    ]),
  }),
} satisfies ProviderFormat;
