import type { Driver } from '../source.ts';
import { ApiConnection } from './call/connection.ts';
import type { OpenApiConfig } from './config.ts';

export const driver: Driver<OpenApiConfig> = {
  // A call never reads the document, so it does not load the code that does.
  discover: async (context, options) => (await import('./discover/discover.ts')).discover(context, options),
  connect: (context, snapshot) => new ApiConnection(context, snapshot),
};
