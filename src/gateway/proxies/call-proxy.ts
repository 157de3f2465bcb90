import { riskiest } from '../../core/tool.ts';
import { hintsFor } from '../../view/annotations.ts';
import type { ProxyTool } from './proxy.ts';

export const callProxy: ProxyTool = {
  role: 'call',
  names: { api: 'call_api', tool: 'call_tool' },
  description: ({ one }) => `Call ${one}.`,
  arguments: ({ name, args }) => ({
    [name]: { schema: { type: 'string' }, required: true },
    [args]: { schema: { type: 'object' } },
    pages: { since: 2, schema: { type: ['integer', 'string'] }, description: 'Join N pages, or all' },
    select: {
      schema: { type: 'string' },
      description: { 1: 'JMESPath to apply to the result', 2: "JMESPath, e.g. length([?a=='b'])" },
    },
    find: { since: 2, schema: { type: 'string' }, description: 'Words to find in the result' },
    result_id: { schema: { type: 'string' }, description: 'Read this cut result instead of calling' },
    offset: { schema: { type: 'integer' } },
  }),
  // Dropping a stray key could run a call without its filter.
  onUnknownKey: ({ args }) => `Put the tool's own arguments in ${args}.`,
  isOffered: (_, stage) => stage !== undefined,
  // It reaches every visible tool: direct ones and older versions too.
  annotations: ({ tools }) =>
    hintsFor(riskiest(tools.flatMap((tool) => [tool, ...(tool.versions ?? [])].map(({ risk }) => risk)))),

  async handle(scoped, args, options) {
    return (await import('./answer-call.ts')).answerCall(scoped, args, options);
  },
};
