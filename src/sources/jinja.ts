import * as jinja from '@huggingface/jinja';

// Types for the parts of the library that templates use. Its own do not resolve under Node's module rules.

export interface Node {
  type: string;
  value?: unknown;
  operand?: Node;
  filter?: Node;
  callee?: Node;
  args?: Node[];
  body?: Node[];
  [part: string]: unknown;
}

export interface Value {
  value: unknown;
}

export interface Scope {
  /** Converts a JavaScript value. */
  set(name: string, value: unknown): Value;
  setVariable(name: string, value: Value): void;
}

export const Environment: new () => Scope = jinja.Environment;
export const Interpreter: new () => { evaluate(node: Node | undefined, scope: Scope): Value } = jinja.Interpreter;
export const parse = (source: string): Node => jinja.parse(jinja.tokenize(source));
