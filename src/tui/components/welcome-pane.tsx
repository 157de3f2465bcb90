import type { ReactNode } from 'react';
import { type Line, span } from '../screen/line.ts';
import { Pane } from './pane.tsx';

const WAYS = [
  ['An OpenAPI document', 'add-api openapi.yaml --name shop'],
  ['An MCP server', 'add-mcp files -- npx -y @modelcontextprotocol/server-filesystem .'],
  ['Tools of your own', 'add-tools tools.js'],
  ["The servers in an MCP client's settings", 'import'],
] as const;

const LINES: Line[] = [
  [span('This workspace has no sources yet.', 'strong')],
  [span('Press '), span(':', 'title'), span(' and type one of these, or run it in a shell after `toolfold`.')],
  ...WAYS.flatMap(([what, line]) => [[], [span(what, 'faint')], [span(`  ${line}`, 'accent')]]),
];

/** Stands in for the catalog while there is none. */
export function WelcomePane({ isFocused }: { isFocused: boolean }): ReactNode {
  return (
    <Pane title={[span('Add a source', 'title')]} isFocused={isFocused} flexGrow={1}>
      {() => ({ lines: LINES })}
    </Pane>
  );
}
