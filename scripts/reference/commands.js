import { SECTIONS } from '../../commands/support/commands.ts';
import { buildCommand } from '../../commands/support/run.ts';
import { Session } from '../../commands/support/session.ts';
import { code, plain, table } from './markdown.js';

const SHARED_OPTIONS = ['--workspace', '--json', '--help'];

async function commandBlocks(name, { summary, load }) {
  const command = await buildCommand(name, new Session({ stdout: {}, env: {} }));
  const help = command.createHelp();
  const options = help.visibleOptions(command).filter(({ long }) => !SHARED_OPTIONS.includes(long));
  const rows = [
    ...help.visibleArguments(command).map((argument) => [argument.name(), help.argumentDescription(argument)]),
    ...options.map((option) => [option.flags, help.optionDescription(option)]),
  ].map(([term, text]) => [code(term), text.replace(/\((?:choices|default): .*\)$/, (end) => end.replaceAll('"', ''))]);
  const examples = (await load()).examples.map((example) => `toolfold ${example}`);
  return [
    `### ${name}`,
    `${plain(summary)}: ${code(help.commandUsage(command))}`,
    ['```bash', ...examples, '```'].join('\n'),
    ...(rows.length > 0 ? [table(['Argument or option', 'Meaning'], rows)] : []),
  ];
}

export async function commandsPage() {
  const blocks = [
    '# Commands',
    'Every command also takes `--workspace <dir>`, `--json` and `--help`. Without `--workspace`, the workspace is the one\nthat `TOOLFOLD_WORKSPACE` names, or else the nearest `toolfold.json` in the current folder or above it.',
  ];
  for (const [heading, commands] of Object.entries(SECTIONS)) {
    blocks.push(`## ${heading}`);
    for (const [name, entry] of Object.entries(commands)) blocks.push(...(await commandBlocks(name, entry)));
  }
  return blocks;
}
