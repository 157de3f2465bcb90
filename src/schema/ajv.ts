import { runInNewContext } from 'node:vm';
import type { SchemaValidateFunction, ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { JsonSchema } from '../core/tool.ts';
import type { Fault } from './faults.ts';

/** The value of the keyword `check`, which hands a value back to us. Its faults come out as `params.faults`. */
export type Check = (value: unknown) => Fault[];

/** A pattern that repeats a group can backtrack for hours on a short text. */
const MAY_BACKTRACK = /\)[*+{]/;
const PATTERN_TIMEOUT_MS = 100;

function regExp(source: string, flags: string) {
  const pattern = new RegExp(source, flags);
  if (!MAY_BACKTRACK.test(source)) return pattern;
  const test = (text: string): boolean => {
    try {
      return runInNewContext('pattern.test(text)', { pattern, text }, { timeout: PATTERN_TIMEOUT_MS });
    } catch {
      // The server is left to judge.
      return true;
    }
  };
  // Ajv tells patterns apart by their text.
  return { test, toString: () => String(pattern) };
}

const check: SchemaValidateFunction = (run: Check, value: unknown) => {
  const faults = run(value);
  check.errors = [{ keyword: 'check', params: { faults } }];
  return faults.length === 0;
};

/** Schemas are normalised before they get here, so nothing is spent on the meta-schema or on optimising. */
export function compiler(): (schema: JsonSchema) => ValidateFunction {
  const ajv = new Ajv2020({
    meta: false,
    validateSchema: false,
    strict: false,
    logger: false,
    allErrors: true,
    ownProperties: true,
    multipleOfPrecision: 6,
    validateFormats: false,
    keywords: [{ keyword: 'check', validate: check }],
    code: { optimize: false, regExp: Object.assign(regExp, { code: 'regExp' }) },
  });
  return (schema) => ajv.compile(schema);
}
