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

/** What an expression selects from: an MCP tool's structured content, else its text parsed as JSON. */
export function selectable(output: ToolOutput): unknown {
  if (output.kind !== 'mcp') return contentOf(output).value;
  return output.value.structuredContent ?? dataIn(contentOf(output).value);
}
