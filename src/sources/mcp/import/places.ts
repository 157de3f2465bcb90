import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { Environment } from '../../../core/secrets.ts';

/** The settings files of Claude Code, Cursor, VS Code, Codex and Claude Desktop that exist, the project's first. */
export function usualSettingsFiles(project: string, env: Environment): string[] {
  const home = env.HOME ?? env.USERPROFILE ?? os.homedir();
  const appFolders: Partial<Record<NodeJS.Platform, string>> = {
    darwin: path.join(home, 'Library/Application Support'),
    win32: env.APPDATA ?? path.join(home, 'AppData/Roaming'),
  };
  const apps = appFolders[process.platform] ?? env.XDG_CONFIG_HOME ?? path.join(home, '.config');
  const files = [
    path.join(project, '.mcp.json'),
    path.join(project, '.cursor/mcp.json'),
    path.join(project, '.vscode/mcp.json'),
    path.join(project, '.vscode/settings.json'),
    path.join(project, '.codex/config.toml'),
    path.join(env.CLAUDE_CONFIG_DIR ?? home, '.claude.json'),
    path.join(home, '.cursor/mcp.json'),
    path.join(apps, 'Code/User/mcp.json'),
    path.join(apps, 'Code/User/settings.json'),
    path.join(env.CODEX_HOME ?? path.join(home, '.codex'), 'config.toml'),
    path.join(apps, 'Claude/claude_desktop_config.json'),
  ];
  return [...new Set(files)].filter((file) => fs.existsSync(file));
}

/** The folder that a settings file's relative paths start in: the project that it belongs to, else `current`. */
export function projectOf(file: string, current: string, env: Environment): string {
  const folder = path.dirname(file);
  if (path.basename(file) === '.mcp.json') return folder;
  const isOwned = ['.vscode', '.cursor', '.codex'].includes(path.basename(folder));
  return isOwned && path.dirname(folder) !== (env.HOME ?? env.USERPROFILE) ? path.dirname(folder) : current;
}
