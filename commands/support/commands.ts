import type { Command } from 'commander';
import type { Program } from './program.ts';
import type { Session } from './session.ts';

/** What each file in commands/ exports. */
export interface CommandModule {
  /** Lines without the leading `toolfold`. Its help starts with them. */
  examples: string[];
  define(command: Command, session: Session, program: Program): void;
}

interface CommandEntry {
  summary: string;
  load(): Promise<CommandModule>;
}

const entry = (summary: string, load: CommandEntry['load']): CommandEntry => ({ summary, load });

/** Every command, under its heading in the help. Only the one that runs is loaded. */
export const SECTIONS: Record<string, Record<string, CommandEntry>> = {
  'Add and manage sources': {
    'add-api': entry('Add the operations of an OpenAPI document', () => import('../add-api.ts')),
    'add-graphql': entry('Add the queries and mutations of a GraphQL API', () => import('../add-graphql.ts')),
    'add-mcp': entry('Add an MCP server, by its command or its URL', () => import('../add-mcp.ts')),
    'add-tools': entry('Add tools from a module, YAML or a saved tools/list', () => import('../add-tools.ts')),
    'add-skills': entry('Add skills: procedures that chain tools', () => import('../add-skills.ts')),
    import: entry('Add the MCP servers that your MCP clients have', () => import('../import.ts')),
    login: entry('Sign in to an API or an MCP server with OAuth', () => import('../login.ts')),
    secret: entry('Keep a secret encrypted, for ${secret:NAME}', () => import('../secret.ts')),
    sources: entry('List the sources', () => import('../sources.ts')),
    refresh: entry('Update the saved tools from their sources', () => import('../refresh.ts')),
    enable: entry('Turn a source on', () => import('../enable.ts')),
    disable: entry('Turn a source off without removing it', () => import('../disable.ts')),
    remove: entry('Remove a source', () => import('../remove.ts')),
  },
  'See what the model sees': {
    list: entry('List the tools, with their tokens and risk', () => import('../list.ts')),
    mode: entry('Show how far the catalog is folded, or set the stage', () => import('../mode.ts')),
    'render-instruction': entry(
      'Print the instruction and tools that the model gets',
      () => import('../render-instruction.ts'),
    ),
    search: entry('Find tools by what they do', () => import('../search.ts')),
    detail: entry("Show a tool's arguments and response", () => import('../detail.ts')),
  },
  'Call tools': {
    call: entry('Call a tool', () => import('../call.ts')),
    run: entry('Run a script that calls many tools', () => import('../run.ts')),
    types: entry("Print the tools' TypeScript types", () => import('../types.ts')),
    resources: entry("List or read the MCP servers' resources", () => import('../resources.ts')),
    prompts: entry("List or get the MCP servers' prompts", () => import('../prompts.ts')),
    trace: entry('Show recent calls, or the steps of one', () => import('../trace.ts')),
    doctor: entry("Test every source's connection and credentials", () => import('../doctor.ts')),
    daemon: entry('Show or stop the process that keeps MCP servers running', () => import('../daemon.ts')),
  },
  'Set rules and check them': {
    config: entry('Get or set a key of toolfold.json', () => import('../config.ts')),
    govern: entry('Hide tools, require confirmation, and set other rules', () => import('../govern.ts')),
    check: entry('Check token budgets, searches and snapshots in CI', () => import('../check.ts')),
    diff: entry('Show what a refresh would change', () => import('../diff.ts')),
  },
  'Try a model': {
    ask: entry('Have a model do a task with the tools', () => import('../ask.ts')),
    eval: entry('Score a model on tasks, at each stage', () => import('../eval.ts')),
  },
  'Serve agents': {
    serve: entry('Serve the tools over MCP and HTTP', () => import('../serve.ts')),
    install: entry("Add toolfold to an MCP client's settings", () => import('../install.ts')),
    uninstall: entry('Take it out again, and put back what it replaced', () => import('../uninstall.ts')),
    tenant: entry('Add users or teams to the server, each with an API key', () => import('../tenant.ts')),
  },
  'Work interactively': {
    tui: entry('Browse, preview and call on one screen (bare `toolfold`)', () => import('../tui.ts')),
    repl: entry('Run commands at a prompt, or call tools as a model would', () => import('../repl.ts')),
    completion: entry('Print the completion script of a shell', () => import('../completion.ts')),
  },
};

export const COMMANDS = new Map(Object.values(SECTIONS).flatMap((section) => Object.entries(section)));
