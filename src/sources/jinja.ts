import * as jinja from '@huggingface/jinja';

// Types for the parts of the library that templates use. Its own do not resolve under Node's module rules.

export interface JinjaNode {
  type: string;
  value?: unknown;
  operand?: JinjaNode;
  filter?: JinjaNode;
  callee?: JinjaNode;
  args?: JinjaNode[];
  body?: JinjaNode[];
  [part: string]: unknown;
}

export interface Value {
  value: unknown;
}

export interface JinjaScope {
  /** Converts a JavaScript value. */
  set(name: string, value: unknown): Value;
  setVariable(name: string, value: Value): void;
}

export const Environment: new () => JinjaScope = jinja.Environment;
export const Interpreter: new () => { evaluate(node: JinjaNode | undefined, scope: JinjaScope): Value } =
  jinja.Interpreter;
export const parse = (source: string): JinjaNode => jinja.parse(jinja.tokenize(source));
