import type { JsonObject } from '../../core/json.ts';

export const CLIENTS = ['claude-desktop', 'claude-code', 'cursor', 'vscode', 'codex'] as const;
export type ClientName = (typeof CLIENTS)[number];

/** How a client reaches the server: by starting it, or at a URL, with the variable that holds a key if one is needed. */
export type ServerAddress = { command: string; args: string[] } | { url: string; keyVariable?: string };

interface ClientConfigFormat {
  /** Where the entry goes. */
  file: string;
  /** The key that holds the servers. */
  section: string;
  /** Whether an entry names its transport. */
  isTyped?: boolean;
  /** The fields that send a key from the client's environment. Absent if the file takes no URL. */
  keyed?(variable: string): JsonObject;
}

const bearer = (reference: string) => ({ headers: { Authorization: `Bearer \${${reference}}` } });
const bearerFromEnv = (variable: string) => bearer(`env:${variable}`);

export const FORMATS: Record<ClientName, ClientConfigFormat> = {
  'claude-desktop': { file: 'claude_desktop_config.json', section: 'mcpServers' },
  'claude-code': { file: '.mcp.json', section: 'mcpServers', isTyped: true, keyed: bearer },
  cursor: { file: '.cursor/mcp.json', section: 'mcpServers', keyed: bearerFromEnv },
  vscode: { file: '.vscode/mcp.json', section: 'servers', isTyped: true, keyed: bearerFromEnv },
  codex: {
    file: '~/.codex/config.toml',
    section: 'mcp_servers',
    keyed: (variable) => ({ bearer_token_env_var: variable }),
  },
};

/** A whole settings file with toolfold as its one server. */
export function clientConfig(client: ClientName, target: ServerAddress): JsonObject {
  const { section, isTyped, keyed } = FORMATS[client];
  const entry = 'url' in target ? { url: target.url, ...(target.keyVariable && keyed?.(target.keyVariable)) } : target;
  return { [section]: { toolfold: { ...(isTyped && { type: 'url' in target ? 'http' : 'stdio' }), ...entry } } };
}
