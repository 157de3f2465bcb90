import { messageOf, ToolfoldError } from '../../core/errors.ts';
import { parseJson, stringifyJson } from '../../core/json.ts';
import type { ToolOutput } from '../../core/output.ts';
import { contentOf, dataIn } from './content.ts';

export type Selector = (value: unknown) => unknown;

const LONGEST_EXPRESSION = 2000;

function invalid(cause: unknown): ToolfoldError {
  return new ToolfoldError('invalid_arguments', `The select expression is wrong: ${messageOf(cause)}`, {
    hint: 'Write JMESPath, such as items[:5].{id: id, name: name}.',
    cause,
  });
}

/** Compiles JMESPath. Do so before a call, so that a slip in it sends nothing. */
export async function selector(expression: string): Promise<Selector> {
  if (expression.length > LONGEST_EXPRESSION) throw invalid(`it is longer than ${LONGEST_EXPRESSION} characters.`);
  const { compile, TreeInterpreter } = await import('@jmespath-community/jmespath');
  const attempt = <T>(work: () => T): T => {
    try {
      return work();
    } catch (cause) {
      throw invalid(cause);
    }
  };
  const tree = attempt(() => compile(expression));
  // The round trip leaves plain data, whatever the expression reached.
  return (value) => attempt(() => parseJson(stringifyJson(TreeInterpreter.search(tree, value as null))));
}

/** Selects from a tool's data. For MCP: the first to give something of its structured content, its text and all of it. */
export function selectFrom(output: ToolOutput, select: Selector): { whole: unknown; part: unknown } {
  const { value } = contentOf(output);
  const candidates = output.kind === 'mcp' ? [output.value.structuredContent, dataIn(value), output.value] : [value];
  let failure: unknown;
  for (const whole of candidates.filter((candidate) => candidate !== undefined)) {
    try {
      const part = select(whole);
      if (part !== null) return { whole, part };
    } catch (error) {
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return { whole: value, part: null };
}
