import { PROXY_NAMES, type ProxyStyle } from '../catalog/names.ts';
import type { JsonObject } from '../core/json.ts';
import type { ViewTool } from './types.ts';

export type ProxyRole = 'search' | 'detail' | 'call';

/** What differs between the two sets of proxy tools, besides their names. */
export const PROXY_WORDS = {
  api: { noun: 'API', one: 'an API', name: 'api_name', args: 'api_args' },
  tool: { noun: 'tool', one: 'a tool', name: 'tool_name', args: 'tool_args' },
} as const;

const typed = (type: string, description?: string) => ({ type, ...(description && { description }) });
const objectOf = (properties: JsonObject, required: string) => ({ type: 'object', properties, required: [required] });

/** A model pays for these words on every turn, so a key whose name says enough has no description. */
export function proxyTool(style: ProxyStyle, role: ProxyRole): ViewTool {
  const { noun, one, name, args } = PROXY_WORDS[style];
  const definitions = {
    search: {
      description: `Find ${noun}s by keywords, best first.`,
      inputSchema: objectOf(
        { query: typed('string'), all_words: typed('boolean', 'Require every word'), page: typed('integer') },
        'query',
      ),
    },
    detail: {
      description: `Get the arguments and result of ${one}.`,
      inputSchema: objectOf(
        {
          [name]: typed('string'),
          path: typed('string', 'Open a folded field'),
          schema: typed('boolean', 'Give the exact JSON Schema'),
        },
        name,
      ),
    },
    call: {
      description: `Call ${one}.`,
      inputSchema: objectOf(
        {
          [name]: typed('string'),
          [args]: typed('object'),
          select: typed('string', 'JMESPath to apply to the result'),
          result_id: typed('string', 'Read this cut result instead of calling'),
          offset: typed('integer'),
        },
        name,
      ),
    },
  };
  return { name: PROXY_NAMES[style][role], ...definitions[role] };
}
