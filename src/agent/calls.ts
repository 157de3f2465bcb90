import { isObject, type JsonObject, jsonIn } from '../core/json.ts';
import type { ToolCall } from './types.ts';

/** `undefined` when what the model wrote is not a JSON object. */
export function argumentsOf(call: Pick<ToolCall, 'arguments'>): JsonObject | undefined {
  const value = jsonIn(call.arguments.trim() || '{}');
  return isObject(value) ? value : undefined;
}
