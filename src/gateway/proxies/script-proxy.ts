import { hasProxy } from '../../view/plan.ts';
import { callProxy } from './call-proxy.ts';
import type { ProxyTool } from './proxy.ts';

export const scriptProxy: ProxyTool = {
  role: 'script',
  names: { api: 'run_script', tool: 'run_script' },
  description: () =>
    "Run JavaScript that makes many calls in one turn. `await tools['name'](args, {pages: 'all'}?)` gives the data or throws. Also `await search(words)`, `await detail(name)`. Only what you return or console.log comes back. No imports, network or timers.",
  arguments: () => ({ code: { schema: { type: 'string' }, required: true, description: 'Body of an async function' } }),
  isOffered: ({ settings }) => settings.scripts,
  annotations: callProxy.annotations,

  async handle(scoped, args, options, plan) {
    const [{ runScript, withLogs }, { callReply }] = await Promise.all([
      import('../script.ts'),
      import('../call-reply.ts'),
    ]);
    const result = await runScript(scoped, args.requiredText('code'), options);
    return callReply(scoped, withLogs(result), { caller: options.caller, canReadOn: hasProxy(plan, 'call') });
  },
};
