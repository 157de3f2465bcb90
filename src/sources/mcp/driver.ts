import type { Driver } from '../source.ts';
import { McpConnection } from './connection.ts';
import { discoverTools } from './discover.ts';
import { openSession } from './open.ts';
import { reachOf } from './reach.ts';
import type { Dialect, McpConfig } from './types.ts';

export const driver: Driver<McpConfig> = {
  async discover(context, { signal, onStatus }) {
    onStatus?.(`${context.config.url ? 'Connecting to' : 'Starting'} ${context.name}…`);
    const session = await openSession(context, signal);
    try {
      onStatus?.(`Listing the tools of ${context.name}…`);
      return await discoverTools(session, signal);
    } finally {
      await session.close();
    }
  },
  connect: (context, snapshot) => new McpConnection(context, snapshot.info.meta as Dialect | undefined),
  reach: reachOf,
  logIn: async (context, options) => (await import('./oauth/login.ts')).logIn(context, options),
  logOut: async (context) => (await import('./oauth/login.ts')).logOut(context),
};
