import { randomBytes, randomUUID } from 'node:crypto';
import { asToolfoldError, type ToolfoldError } from '../core/errors.ts';
import { checkArguments } from './arguments/check.ts';
import type { Call, CallHost } from './call.ts';
import { confirm } from './confirm.ts';
import { type CallNested, execute, preview } from './execute.ts';
import { lookUp } from './look-up.ts';
import { permit } from './permit.ts';
import { policyOf } from './policy.ts';
import type { CallOptions, CallResult } from './types.ts';

async function run(host: CallHost, spelling: string, given: unknown, options: CallOptions, parent?: Call) {
  const started = performance.now();
  const requestId = parent?.requestId ?? options.requestId ?? randomUUID();
  const result: CallResult = { ok: true, tool: spelling, requestId, elapsedMs: 0, repairs: [] };
  let failure: ToolfoldError | undefined;
  try {
    const tool = lookUp(host.catalog, spelling);
    result.tool = tool.name;
    const policy = { ...policyOf(host.catalog, tool), ...(options.timeoutMs && { timeoutMs: options.timeoutMs }) };
    const traceparent = `00-${randomBytes(16).toString('hex')}-${randomBytes(8).toString('hex')}-01`;
    const definition = host.catalog.definition(tool);
    const caller = options.caller ?? {};
    const call: Call = { host, options, caller, requestId, traceparent, tool, definition, policy, parent };
    permit(call);
    const args = checkArguments(call, given, result.repairs);
    if (options.dryRun) result.request = await preview(call, args, callNested);
    else {
      await confirm(call, args);
      result.output = await execute(call, args, callNested);
    }
  } catch (thrown) {
    failure = asToolfoldError(thrown);
    Object.assign(result, { ok: false, error: failure.toJSON(), output: failure.details.output });
  }
  result.elapsedMs = Math.round(performance.now() - started);
  return { result, failure };
}

const callNested: CallNested = async (parent, spelling, args, options) => {
  const { result, failure } = await run(parent.host, spelling, args, options, parent);
  if (failure || !result.output) throw failure;
  return result.output;
};

/** The one way that a tool is called. It never throws. */
export async function runCall(
  host: CallHost,
  spelling: string,
  args: unknown,
  options: CallOptions,
): Promise<CallResult> {
  return host.secrets.maskDeep((await run(host, spelling, args, options)).result);
}
