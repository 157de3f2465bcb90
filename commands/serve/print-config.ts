import { isIPv6 } from 'node:net';
import { stringify as stringifyToml } from 'smol-toml';
import { ToolfoldError } from '../../src/core/errors.ts';
import { type ClientName, clientConfig, FORMATS, type ServerAddress } from '../../src/serve/mcp/client-config.ts';
import type { ScopeFlags } from '../support/options.ts';
import type { Session } from '../support/session.ts';

interface Options extends ScopeFlags {
  http?: number;
  host: string;
  refreshEvery?: number;
}

/** Every path is absolute, because a desktop app has neither the shell's PATH nor its folder. */
function commandOf(
  session: Session,
  { source = [], tenant, readOnly, instructionIn, refreshEvery }: Options,
): ServerAddress {
  const args = [
    [session.io.bin ?? '', 'serve', '--workspace', session.workspaceDir()],
    source.flatMap((name) => ['--source', name]),
    tenant ? ['--tenant', tenant] : [],
    readOnly ? ['--read-only'] : [],
    instructionIn ? ['--instruction-in', instructionIn] : [],
    refreshEvery ? ['--refresh-every', `${refreshEvery / 1000}s`] : [],
  ];
  return { command: process.execPath, args: args.flat() };
}

async function addressOf(session: Session, client: ClientName, { http: port, host }: Options): Promise<ServerAddress> {
  if (!FORMATS[client].keyed) {
    throw new ToolfoldError('usage', `${FORMATS[client].file} takes a command, and no URL.`, {
      hint: 'Leave out --http.',
    });
  }
  if (port === 0) throw new ToolfoldError('usage', 'Port 0 is another one each time.', { hint: 'Give a fixed port.' });
  const { tenants = {} } = (await session.gateway()).state.config;
  const needsKey = Boolean(session.io.env.TOOLFOLD_TOKEN) || Object.keys(tenants).length > 0;
  const name = ['0.0.0.0', '::'].includes(host) ? 'localhost' : isIPv6(host) ? `[${host}]` : host;
  return { url: `http://${name}:${port}/mcp`, keyVariable: needsKey ? 'TOOLFOLD_TOKEN' : undefined };
}

export async function printConfig(session: Session, client: ClientName, options: Options): Promise<void> {
  const { out } = session;
  const { file } = FORMATS[client];
  const target = options.http === undefined ? commandOf(session, options) : await addressOf(session, client, options);
  const config = clientConfig(client, target);
  if (out.isJson) out.json(config);
  else out.print(file.endsWith('.toml') ? stringifyToml(config).trim() : JSON.stringify(config, null, 2));
  out.note(`Add this to ${file}.`);
}
