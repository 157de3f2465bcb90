import { isObject, stringifyJson } from '../../core/json.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import type { JsonSchema } from '../../core/tool.ts';
import { type Direction, facing, lookupFor, resolve } from '../../schema/resolve.ts';
import { referencesIn } from '../references.ts';
import { compareLevel, type Level, type Pair } from './level.ts';
import { samenessOf } from './sameness.ts';

export interface Change {
  text: string;
  breaking: boolean;
  /** A description's two texts. */
  before?: string;
  after?: string;
}

/** What changed in a tool's input or output, and whether it breaks a caller. */
export type CompareSchemas = (before: JsonSchema, after: JsonSchema, direction: Direction) => Change[];

/** `key` is set for a pair that holds a reference, as only such a pair can be met again. */
type Place = { pair: Pair; key?: string };
type Step = Pick<Level, 'shifts'> & { inner: Place[] };

function placeOf(pair: Pair): Place {
  const json = stringifyJson(pair.slice(1));
  return { pair, key: referencesIn(json).length > 0 ? json : undefined };
}

/** A change in a shared schema is worked out once, and told for each tool at its nearest use. */
export function schemaComparer(from: Snapshot, to: Snapshot): CompareSchemas {
  const isSame = samenessOf(from, to);
  const sharedSteps = { input: new Map<string, Step>(), output: new Map<string, Step>() };

  return (before, after, direction) => {
    if (isSame(before, after)) return [];
    // A reference to a tool's own `$defs` means something else in each tool.
    const hasOwn = Boolean(before.$defs ?? after.$defs);
    const steps = hasOwn ? new Map<string, Step>() : sharedSteps[direction];
    const [old, current] = [lookupFor(before, from.schema), lookupFor(after, to.schema)];
    const mayDiffer = ([, was, is]: Pair) => (isObject(was) || isObject(is)) && (hasOwn || !isSame(was, is));
    const stepAt = ([, was, is]: Pair): Step => {
      const { shifts, inner } = compareLevel(
        facing(resolve(was, old), old, direction),
        facing(resolve(is, current), current, direction),
      );
      return { shifts, inner: inner.filter(mayDiffer).map(placeOf) };
    };

    const changes: Change[] = [];
    const seen = new Set<string>();
    const pending: [string, Place][] = [['', placeOf(['', before, after])]];
    for (const [path, { pair, key }] of pending) {
      if (key && seen.has(key)) continue;
      const step = steps.get(key ?? '') ?? stepAt(pair);
      if (key) {
        seen.add(key);
        steps.set(key, step);
      }
      for (const place of step.inner) pending.push([path + place.pair[0], place]);
      for (const [at, { text, breaksInput = false, breaksOutput = false }] of step.shifts) {
        const field = (path + at).replace(/^\./, '');
        const where = field === '' ? `the ${direction}` : `${direction} ${field}`;
        changes.push({ text: `${where} ${text}`, breaking: direction === 'input' ? breaksInput : breaksOutput });
      }
    }
    return changes;
  };
}
