import { isObject, stringifyJson } from '../../core/json.ts';
import type { JsonSchema, SchemaLookup } from '../../core/tool.ts';
import { branchesOf, listOf, propertiesOf, requiredOf } from '../../schema/keywords.ts';
import { type Direction, facing, lookupFor, resolve } from '../../schema/resolve.ts';
import { referencesIn } from '../references.ts';
import { constraintShifts, type Shift } from './constraints.ts';
import type { IsSame } from './sameness.ts';

export interface Change {
  text: string;
  breaking: boolean;
  /** A description's two texts. */
  before?: string;
  after?: string;
}

interface Side {
  root: JsonSchema;
  shared: SchemaLookup;
}

/** The same place in the old schema and the new. */
type Pair = [path: string, before: unknown, after: unknown];
interface Step {
  shifts: [path: string, Shift][];
  inner: Pair[];
}

const isOnlyUnion = (schema: JsonSchema) => branchesOf(schema).length > 0 && !schema.type && !schema.properties;

function compareForms(path: string, before: unknown[], after: unknown[]): Step {
  // Forms are paired by their text first, so that a new order is no change.
  const [had, has] = [before, after].map((forms) => new Set(forms.map((form) => stringifyJson(form))));
  const isKept = (form: unknown) => had?.has(stringifyJson(form)) && has?.has(stringifyJson(form));
  const [was = [], is = []] = [before, after].map((forms) => forms.filter((form) => !isKept(form)));
  const inner = [
    ...before.filter(isKept).map((form): Pair => [path, form, form]),
    ...was.slice(0, is.length).map((form, at): Pair => [path, form, is[at]]),
  ];
  if (was.length === is.length) return { shifts: [], inner };
  const breaksInput = before.length === 0 || (after.length > 0 && after.length < before.length);
  const text = `changed its number of forms: ${before.length} → ${after.length}`;
  return { shifts: [[path, { text, breaksInput, breaksOutput: !breaksInput }]], inner };
}

function compareLevel(path: string, before: JsonSchema, after: JsonSchema): Step {
  const formsOf = (schema: JsonSchema) => (isOnlyUnion(schema) ? branchesOf(schema) : [schema]);
  if (isOnlyUnion(before) !== isOnlyUnion(after)) return compareForms(path, formsOf(before), formsOf(after));

  const { shifts, inner } = compareForms(path, branchesOf(before), branchesOf(after));
  for (const shift of constraintShifts(before, after)) shifts.push([path, shift]);
  const [had, has] = [propertiesOf(before), propertiesOf(after)];
  const [needed, needs] = [new Set(requiredOf(before)), new Set(requiredOf(after))];
  for (const name of new Set([...Object.keys(had), ...Object.keys(has), ...needed, ...needs])) {
    const at = path === '' ? name : `${path}.${name}`;
    const [was, is, isRequired] = [Object.hasOwn(had, name), Object.hasOwn(has, name), needs.has(name)];
    if (was && is) inner.push([at, had[name], has[name]]);
    if (was && !is) shifts.push([at, { text: 'was removed', breaksInput: true, breaksOutput: true }]);
    else if (is && !was)
      shifts.push([at, { text: isRequired ? 'is new and required' : 'is new', breaksInput: isRequired }]);
    else if (isRequired && !needed.has(name)) shifts.push([at, { text: 'is now required', breaksInput: true }]);
    else if (!isRequired && needed.has(name)) shifts.push([at, { text: 'is now optional', breaksOutput: true }]);
  }
  inner.push([`${path}[]`, before.items, after.items]);
  inner.push([`${path}.*`, before.additionalProperties, after.additionalProperties]);
  for (const [at, item] of listOf(after.prefixItems).entries())
    inner.push([`${path}[${at}]`, listOf(before.prefixItems)[at], item]);
  return { shifts, inner };
}

/** What changed in a tool's input or output, and whether it breaks a caller. A shared schema is told of at its nearest use. */
export function schemaChanges(before: Side, after: Side, direction: Direction, isSame: IsSame): Change[] {
  if (isSame(before.root, after.root)) return [];
  const opened = (schema: unknown, { root, shared }: Side) => {
    const lookup = lookupFor(root, shared);
    return facing(resolve(schema, lookup), lookup, direction);
  };
  // `isSame` knows only the shared schemas.
  const canSkip = !before.root.$defs && !after.root.$defs;
  const seen = new Set<string>();
  const changes: Change[] = [];
  const pending: Pair[] = [['', before.root, after.root]];
  for (const [path, was, is] of pending) {
    if (!isObject(was) && !isObject(is)) continue;
    if (canSkip && isSame(was, is)) continue;
    // Every cycle passes through a reference, so this ends the walk.
    const key = stringifyJson([was, is]);
    if (seen.has(key)) continue;
    if (referencesIn(key).length > 0) seen.add(key);
    const { shifts, inner } = compareLevel(path, opened(was, before), opened(is, after));
    pending.push(...inner);
    for (const [at, { text, breaksInput = false, breaksOutput = false }] of shifts) {
      const place = at === '' ? `the ${direction}` : `${direction} ${at}`;
      changes.push({ text: `${place} ${text}`, breaking: direction === 'input' ? breaksInput : breaksOutput });
    }
  }
  return changes;
}
