import type { SourceConfigOf } from '../../workspace/config/source.ts';
import type { Driver } from '../source.ts';
import { ApiConnection } from './call/connection.ts';

export const driver: Driver<SourceConfigOf<'openapi'>> = {
  // A call never reads the document, so it does not load the code that does.
  discover: async (context, options) => (await import('./discover/discover.ts')).discover(context, options),
  connect: (context, snapshot) => new ApiConnection(context, snapshot),
};
