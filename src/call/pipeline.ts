import { asToolfoldError, type ToolfoldError } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import { checkArguments } from './arguments/check.ts';
import { Trail } from './audit/trail.ts';
import { confirm } from './confirm.ts';
import { type Call, type CallHost, chainOf } from './context.ts';
import { execute, preview } from './execute.ts';
import { fallbackFor, remember } from './fallback.ts';
import type { CallNested } from './invocation.ts';
import { lookUp } from './look-up.ts';
import { learnSecrets, maskResult } from './mask.ts';
import { permit } from './permit.ts';
import { policyOf } from './policy.ts';
import { admitTenant } from './tenant-limit.ts';
import type { CallOptions, CallResult } from './types.ts';

/**
 * The one way that a tool is called. It never throws.
 *
 *     audit( look up → permit → repair and validate → confirm → protect( execute ) → fall back )
 */
export async function runCall(
  host: CallHost,
  spelling: string,
  args: unknown,
  options: CallOptions,
): Promise<CallResult> {
  learnSecrets(host.catalog, host.secrets);
  return maskResult((await audited(host, spelling, args, options)).result, host.secrets);
}

/** The result is not masked: a step may need to hand a token to the next. */
const callNested: CallNested = async (parent, spelling, args, options) => {
  const { result, failure } = await audited(parent.host, spelling, args, options, parent);
  if (failure || !result.output) throw failure;
  // What is built on a fallback is marked as one too.
  if (result.fallback) for (const caller of chainOf(parent)) caller.fallback ??= result.fallback;
  return result.output;
};

async function audited(host: CallHost, spelling: string, given: unknown, options: CallOptions, parent?: Call) {
  const trail = await Trail.start(host, options, parent);
  const result: CallResult = { ok: true, tool: spelling, requestId: trail.requestId, elapsedMs: 0, repairs: [] };
  let call: Call | undefined;
  let args = given;
  let failure: ToolfoldError | undefined;
  try {
    const tool = lookUp(host.catalog, spelling);
    Object.assign(result, { tool: tool.name, version: tool.version });
    const policy = { ...policyOf(host.catalog, tool), ...(options.timeoutMs && { timeoutMs: options.timeoutMs }) };
    const definition = host.catalog.definition(tool);
    call = { host, options, caller: options.caller ?? {}, trail, tool, definition, policy, parent, writes: 0 };
    trail.step('look up', `${tool.name} (${tool.risk}) of ${tool.source}`);
    permit(call);
    if (!parent) await admitTenant(host.catalog, host.state);
    const checked = checkArguments(call, given, result.repairs);
    args = checked;
    if (!parent) options.onValid?.(tool, checked);
    Object.assign(
      result,
      options.dryRun ? { request: await preview(call, checked, callNested) } : await send(call, checked),
    );
  } catch (thrown) {
    failure = asToolfoldError(thrown);
    const error = failure.toJSON();
    // A failure in a tool's own words comes with no fix.
    error.hint ||= `See the steps of this call with \`toolfold trace ${trail.requestId}\`.`;
    Object.assign(result, { ok: false, error, output: failure.details.output });
  }
  result.elapsedMs = trail.elapsedMs;
  trail.end(result, call?.tool.source, args);
  return { result, failure };
}

async function send(call: Call, args: JsonObject): Promise<Pick<CallResult, 'output' | 'fallback'>> {
  await confirm(call, args);
  try {
    const output = await execute(call, args, callNested);
    if (!call.fallback) await remember(call, args, output);
    return { output, fallback: call.fallback };
  } catch (thrown) {
    const error = asToolfoldError(thrown);
    const found = await fallbackFor(call, args, error);
    if (!found) throw error;
    call.trail.step('fall back', found.kind);
    return { output: found.output, fallback: { kind: found.kind, reason: error.toJSON() } };
  }
}
