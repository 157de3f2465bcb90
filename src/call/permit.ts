import { ToolfoldError } from '../core/errors.ts';
import { type Call, chainOf } from './call.ts';

const DEEPEST = 16;

/** Refuses a write where only reads are allowed, and tools that call each other without end. */
export function permit({ tool, options, parent }: Call): void {
  if (options.readOnly && tool.risk !== 'read') {
    throw new ToolfoldError('read_only', `${tool.name} can change things, and only reading is allowed here.`, {
      hint: 'Use a tool that only reads.',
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
