import { ToolfoldError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/json.ts';
import type { ToolDefinition } from '../../core/tool.ts';
import { type Fault, faultOf, faultText, kindOf } from '../../schema/faults.ts';
import { asSchema } from '../../schema/keywords.ts';
import { restoreArguments } from '../../schema/portable.ts';
import { validate } from '../../schema/validate.ts';
import type { Call } from '../context.ts';
import type { Repair } from '../types.ts';
import { withFixed, withoutFixed } from './fixed.ts';
import { ArgumentSchema } from './place.ts';
import { Repairer } from './repair.ts';

const MOST_FAULTS = 30;
/** All are made, and this many are listed. */
const MOST_REPAIRS = 50;

function refusal(tool: string, faults: Fault[]): ToolfoldError {
  const lines = faults.slice(0, MOST_FAULTS).map(faultText);
  if (faults.length > MOST_FAULTS) lines.push(`and ${faults.length - MOST_FAULTS} more`);
  const list = lines.length === 1 ? ` ${lines[0]}.` : lines.map((line) => `\n- ${line}`).join('');
  return new ToolfoldError('invalid_arguments', `Wrong arguments for ${tool}:${list}`, {
    hint: `Nothing was sent: fix them and call again. See them all with \`toolfold detail ${tool}\`.`,
    delivery: 'not-sent',
  });
}

/** An HTTP request has no place for these. Dropping a misspelt filter would widen what the call does. */
function homeless(
  args: JsonObject,
  { locations, inputSchema: schema }: ToolDefinition,
  place: ArgumentSchema,
): Fault[] {
  if (!locations || schema.additionalProperties !== undefined) return [];
  const unexpected = (additionalProperty: string) => ({
    keyword: 'additionalProperties',
    params: { additionalProperty },
    instancePath: '',
    schemaPath: '',
  });
  return Object.keys(args)
    .filter((name) => !Object.hasOwn(locations, name) && !place.has(name))
    .map((name) => faultOf(unexpected(name), schema, args, asSchema));
}

/** The arguments to send: repaired, valid, and with the fixed ones. What was changed goes into `repairs`. */
export function checkArguments(
  { host, tool, definition, options, trail }: Call,
  given: unknown,
  repairs: Repair[],
): JsonObject {
  const { inputSchema, locations } = definition;
  const shared = host.catalog.schemas(tool);
  const fixed = host.catalog.fixedArguments(tool);
  const place = ArgumentSchema.of(inputSchema, shared);

  const restored = (value: unknown) => (isObject(value) ? restoreArguments(inputSchema, shared, value) : value);

  let args = restored(given ?? {});
  if (options.repair !== false) {
    const repairer = new Repairer();
    args = repairer.arguments(args, place, locations?.body === 'body');
    // Repair can bring to light more keys that a provider's format rewrote.
    if (repairer.repairs.length > 0) args = restored(args);
    for (const repair of repairer.repairs.slice(0, MOST_REPAIRS)) {
      repairs.push(repair);
      trail.step('repair', `${repair.path}: ${repair.reason}`);
    }
  }
  args = withoutFixed(args, fixed, place);
  if (!isObject(args)) {
    throw refusal(tool.name, [{ path: [], keyword: 'type', message: `must be an object, not ${kindOf(args)}` }]);
  }
  const faults = [...validate(inputSchema, shared, args), ...homeless(args, definition, place)];
  if (faults.length > 0) throw refusal(tool.name, faults);
  trail.step('validate', 'ok');
  return withFixed(args, fixed);
}
