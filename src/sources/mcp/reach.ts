import { selectCredentials } from '../auth/select.ts';
import { launchOf } from './stdio/launch.ts';
import type { McpContext } from './types.ts';

/** All that decides how a server is reached, with references resolved. While it is the same, so is the connection. */
export function reachOf(context: McpContext): unknown {
  const { config, secrets } = context;
  if (config.command) return launchOf(context, config.command);
  const url = secrets.resolve(config.url ?? '');
  const credentials = URL.canParse(url) && secrets.resolve(JSON.stringify(selectCredentials(context, url)));
  return [url, credentials];
}
