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
    select: { schema: { type: 'string' }, description: 'JMESPath to apply to the result' },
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
