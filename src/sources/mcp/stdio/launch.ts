import fs from 'node:fs';
import path from 'node:path';
import { ToolfoldError } from '../../../core/errors.ts';
import type { McpContext } from '../types.ts';

/** Stands for the workspace's folder in a command line, so that an absolute path holds in every clone. */
export const WORKSPACE_FOLDER = '${workspaceFolder}';

/** What any program needs to run and to reach the network. The rest of the environment may hold others' secrets. */
const INHERITED = new RegExp(
  `^(?:${[
    'PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\\w+|TZ|TMPDIR|TE?MP|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_\\w+_(?:HOME|DIRS?)',
    '(?:HTTPS?|ALL|NO)_PROXY|NODE_USE_ENV_PROXY|NODE_EXTRA_CA_CERTS|SSL_CERT_(?:FILE|DIR)|(?:REQUESTS|CURL)_CA_BUNDLE',
    'NPM_CONFIG_(?:REGISTRY|CACHE|PREFIX|CAFILE|USERCONFIG)|(?:PIP|UV)_INDEX_URL|UV_DEFAULT_INDEX|VIRTUAL_ENV',
    'DOCKER_(?:HOST|CONTEXT)|JAVA_HOME|VOLTA_HOME|(?:LOCAL)?APPDATA|COMSPEC|HOME(?:DRIVE|PATH)|PATHEXT|WINDIR',
    'PROCESSOR_ARCHITECTURE|PROGRAM(?:DATA|W6432|FILES(?:\\(X86\\))?)|SYSTEM(?:DRIVE|ROOT)|USER(?:NAME|PROFILE)',
  ].join('|')})$`,
  'i',
);

export interface Launch {
  command: string;
  args: string[];
  cwd: string;
  env: NodeJS.ProcessEnv;
}

/** A source's command line with every reference resolved. */
export function launchOf(context: McpContext, command: string): Launch {
  const { config, secrets, dir } = context;
  const resolve = (text: string) =>
    text
      .split(WORKSPACE_FOLDER)
      .map((part) => secrets.resolve(part))
      .join(dir);
  const inherited = Object.entries(secrets.env).filter(([name]) => INHERITED.test(name));
  const own = Object.entries(config.env ?? {}).map(([name, value]) => [name, resolve(value)]);
  return {
    command: resolve(command),
    args: (config.args ?? []).map(resolve),
    cwd: startFolder(context, resolve(config.cwd ?? '.')),
    env: Object.fromEntries([...inherited.sort(), ...own]),
  };
}

function startFolder({ name, config, dir }: McpContext, stored: string): string {
  const cwd = path.resolve(dir, stored);
  if (fs.existsSync(cwd)) return cwd;
  // A clone lacks an empty folder, and any outside the workspace. That matters only to a relative path.
  const isRelative = [config.command, ...(config.args ?? [])].some((word) =>
    /(?:^|=)\.\.?(?:$|[\\/])/.test(word ?? ''),
  );
  if (!isRelative) return fs.existsSync(dir) ? dir : path.dirname(dir);
  throw new ToolfoldError('source_failed', `The MCP server ${name} starts in ${cwd}, which does not exist.`, {
    hint: `Create that folder, or change "cwd" of ${name} in toolfold.json.`,
    delivery: 'not-sent',
  });
}
