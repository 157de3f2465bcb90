import { parse as parseToml, TomlError } from 'smol-toml';
import { ToolfoldError } from '../../../core/errors.ts';
import { readText } from '../../../core/files.ts';
import { isObject, type JsonObject } from '../../../core/json.ts';
import { parseJsonc } from '../../../core/jsonc.ts';

export interface ClientSettings {
  /** Each server as its client writes it, by name. */
  servers: JsonObject;
  /** What VS Code would ask for. */
  inputs: JsonObject[];
}

export const objectAt = (value: unknown): JsonObject => (isObject(value) ? value : {});

/** The MCP part of any client's settings file. */
export function readSettings(file: string, project: string): ClientSettings {
  const text = readText(file);
  const root = objectAt(/\.toml$/i.test(file) ? toml(text, file) : text.trim() && parseJsonc(text, file));
  const vscode = objectAt(root.mcp ?? objectAt(root.settings).mcp);
  const ofProject = objectAt(root.projects)[project] ?? objectAt(root.projects)[project.replaceAll('\\', '/')];
  const sections = [
    root.mcpServers,
    objectAt(ofProject).mcpServers,
    root.servers,
    vscode.servers,
    root['mcp.servers'],
    root.mcp_servers,
  ].filter(isObject);
  // Claude Code also takes a file that is nothing but its servers.
  const isBare = Object.values(root).every((value) => objectAt(value).command ?? objectAt(value).url);
  const servers = Object.fromEntries((sections.length === 0 && isBare ? [root] : sections).flatMap(Object.entries));
  return { servers, inputs: [root.inputs, vscode.inputs].flat().filter(isObject) };
}

function toml(text: string, file: string): unknown {
  try {
    return parseToml(text);
  } catch (cause) {
    if (!(cause instanceof TomlError)) throw cause;
    // The rest of the library's message quotes the file, secrets and all.
    const why = cause.message.split('\n', 1)[0]?.replace(/^Invalid TOML document: /, '');
    const message = `${file} is not valid TOML at line ${cause.line}, column ${cause.column}: ${why}.`;
    throw new ToolfoldError('invalid_file', message, { hint: 'Fix that line.' });
  }
}
