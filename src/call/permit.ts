import { ToolfoldError } from '../core/errors.ts';
import { type Call, chainOf } from './context.ts';

/** @limit How deeply skills and routes may call each other. */
const DEEPEST = 16;

/** Refuses a write where only reads are allowed, a skill that lacks a tool, and tools that call each other without end. */
export function permit({ host, tool, definition, options, parent }: Call): void {
  if (options.readOnly && tool.risk !== 'read') {
    throw new ToolfoldError('read_only', `${tool.name} can change things, and only reading is allowed here.`, {
      hint: 'Use a tool that only reads, or the call proxy that may write if you were given it.',
      delivery: 'not-sent',
    });
  }
  // A missing route can be failed over. A missing step would stop a skill halfway.
  const missing = definition.routes ? undefined : tool.uses?.find((spelling) => !host.catalog.lookup.find(spelling));
  if (missing !== undefined) {
    throw new ToolfoldError('unknown_tool', `${tool.name} needs ${missing}, which is not in this catalog.`, {
      hint: 'Nothing was sent. Add its source, or include it with --source.',
      delivery: 'not-sent',
    });
  }
  const callers = chainOf(parent).map((call) => call.tool);
  const isCycle = callers.some(({ source, index }) => source === tool.source && index === tool.index);
  if (isCycle || callers.length >= DEEPEST) {
    const path = [...callers.reverse(), tool].map(({ name }) => name).join(' → ');
    const fault = isCycle ? 'in a cycle' : `more than ${DEEPEST} deep`;
    throw new ToolfoldError('invalid_config', `Tools call each other ${fault}: ${path}.`, {
      hint: 'Point one of those steps or routes at another tool.',
      delivery: 'not-sent',
    });
  }
}
