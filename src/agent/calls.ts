import { isObject, type JsonObject, parseJson } from '../core/json.ts';
import type { ToolCall } from './types.ts';

/** `undefined` when what the model wrote is not a JSON object. */
export function argumentsOf(call: Pick<ToolCall, 'arguments'>): JsonObject | undefined {
  try {
    const value = parseJson(call.arguments.trim() || '{}');
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
