import { asToolfoldError, ToolfoldError } from '../core/errors.ts';
import type { RequestPreview, ToolOutput } from '../core/output.ts';
import type { Invocation } from '../sources/source.ts';
import { DEEPEST_RESULT, isTooDeep } from '../util/json.ts';
import { formatNumber } from '../util/text.ts';
import { type Call, chainOf } from './context.ts';
import { type CallNested, invocationOf } from './invocation.ts';
import type { PageRequest } from './pages/next.ts';
import { heldBackError, heldBackOn } from './pinning.ts';
import { inEnvironment, sharedLimits } from './policy.ts';
import { MORE_TIME, withDeadline } from './protect/deadline.ts';
import { protect, type RemoteWork, withSentence } from './protect/protect.ts';
import { didNotRun, isOutage, type RetryDecision, retryDecisionFor } from './protect/retry-decision.ts';

const isUnreadable = (output: ToolOutput | undefined) => isTooDeep(output?.value);

/** Refuses a result that is nested too deeply. A failure with such a body is kept, and says that it lost the body. */
async function withinDepth(attempt: Promise<ToolOutput>): Promise<ToolOutput> {
  const tooDeep = `nested deeper than the limit of ${formatNumber(DEEPEST_RESULT)} levels`;
  const output = await attempt.catch((error) => {
    if (!(error instanceof ToolfoldError) || !isUnreadable(error.details.output)) throw error;
    const message = `${error.message} Its body is left out: it is ${tooDeep}.`;
    throw error.with({ message, output: undefined });
  });
  if (!isUnreadable(output)) return output;
  throw new ToolfoldError('too_large', `The call ended, but its result is ${tooDeep}.`, {
    hint: 'Ask the tool for less.',
    delivery: 'answered',
  });
}

/** One try. The calls that led to it count a write from its start, until it proves not to have run. */
async function attempt(call: Call, invocation: Invocation): Promise<ToolOutput> {
  const { context, tool, policy } = call;
  const callers = policy.idempotent || tool.risk === 'read' ? [] : chainOf(call.parent);
  for (const caller of callers) caller.writes++;
  try {
    return await withinDepth(
      context.connect(tool.source, call.caller, async (connection) => {
        const held = await heldBackOn(context, tool.source, connection, invocation.signal);
        if (held?.some(({ remoteName }) => remoteName === tool.remoteName)) throw heldBackError(tool.name, tool.source);
        return connection.execute(invocation);
      }),
    );
  } catch (error) {
    if (didNotRun(asToolfoldError(error))) for (const caller of callers) caller.writes--;
    throw error;
  }
}

/** Says so when a write ended with no answer, since the caller must not simply send it again. */
function withOutcome({ tool, policy }: Call, error: ToolfoldError): ToolfoldError {
  const { code, message, details } = error;
  const isSilent = ['timeout', 'unreachable', 'source_failed'].includes(code) && details.delivery === 'unknown';
  if (!isSilent || tool.risk === 'read') return error;
  const [reported, advice] = policy.idempotent
    ? ([code, 'It is safe to call again.'] as const)
    : (['outcome_unknown', 'Check whether it did before you call again.'] as const);
  const hint = `${advice} ${code === 'timeout' ? MORE_TIME : ''}`.trim();
  return new ToolfoldError(reported, withSentence(message, 'Outcome unknown: it may have taken effect.'), {
    ...details,
    hint,
  });
}

/** A call from a tool of the same source is inside that source's limits already: it would wait for its own caller. */
function limitsOf({ context, tool, policy, parent }: Call): Pick<RemoteWork<ToolOutput>, 'policy' | 'shared'> {
  const shared = sharedLimits(context.catalog, tool);
  if (!chainOf(parent).some((caller) => caller.tool.source === tool.source)) return { policy, shared };
  const own = (limit: keyof typeof shared) => (shared[limit] ? undefined : policy[limit]);
  return { policy: { ...policy, rateLimit: own('rateLimit'), concurrency: own('concurrency') } };
}

const SEE_OTHER = 'The write was redirected (303 See Other). This is the answer to the GET that followed.';

/** A later page, like a skill's step, belongs to a call that was let in, so it waits for a rate limit. */
export async function execute(
  call: Call,
  request: PageRequest,
  nest: CallNested,
  isLaterPage: boolean,
): Promise<ToolOutput> {
  const { context, tool, definition, policy, options, trail } = call;
  let hasNested = false;
  const nested: CallNested = (...request) => {
    hasNested = true;
    return nest(...request);
  };
  // A nested call has had its own retries, so all that is left is another route.
  const decision = (error: ToolfoldError): RetryDecision => {
    if (!hasNested) return retryDecisionFor(error, policy.idempotent);
    return isOutage(error) && (call.writes === 0 || policy.idempotent) ? 'failover' : 'none';
  };
  const work: RemoteWork<ToolOutput> = {
    name: inEnvironment(context.catalog, tool, tool.version === undefined ? tool.name : `${tool.name}@${tool.version}`),
    ...limitsOf(call),
    isStep: isLaterPage || options.isStep || chainOf(call.parent).some((caller) => !caller.definition.routes),
    isWrite: tool.risk !== 'read',
    tenant: call.caller.tenant,
    weights: definition.routes?.map(({ weight }) => weight),
    signal: options.signal,
    decision,
    onStep: trail.step,
    attempt(route, deadline) {
      hasNested = false;
      return attempt(call, invocationOf(call, request, route, deadline, nested));
    },
  };
  try {
    const output = await protect(context.store, work);
    if (output.isSeeOther && work.isWrite) trail.warnings.add(SEE_OTHER);
    for (const name of output.overridden ?? [])
      trail.warnings.add(
        `The argument ${name} was not sent as given: the base URL or the operation's path overrides it.`,
      );
    return output;
  } catch (error) {
    throw withOutcome(call, asToolfoldError(error));
  }
}

/** What the first route would send. */
export function preview(call: Call, request: PageRequest, nest: CallNested): Promise<RequestPreview> {
  return withDeadline(call.policy, call.options.signal, (deadline) =>
    call.context.connect(call.tool.source, call.caller, (connection) =>
      connection.preview(invocationOf(call, request, 0, deadline, nest)),
    ),
  );
}
