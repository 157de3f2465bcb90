import type { Driver } from '../source.ts';
import type { GraphqlConfig } from './config.ts';
import { GraphqlConnection } from './connection.ts';

export const driver: Driver<GraphqlConfig> = {
  discover: async (context, options) => (await import('./discover/discover.ts')).discover(context, options),
  connect: (context, snapshot) => new GraphqlConnection(context, snapshot),
};
