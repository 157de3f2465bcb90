import { diffConnection, type KindRecord, withHttpCredentials } from '../kind.ts';
import { hasScheme } from '../location.ts';
import type { GraphqlConfig } from './config.ts';

export const graphql: KindRecord<GraphqlConfig> = {
  loadDriver: () => import('./driver.ts'),
  secrets: ({ auth, headers }) => ({ auth, headers }),
  forTenant: withHttpCredentials,
  suppliedParameters: () => [],
  withStoredPaths: (config, store) => ({ ...config, location: store(config.location) }),
  location: ({ location }) => location,
  isLocal: ({ location }) => !hasScheme(location),
  diff: diffConnection,
  namespace: 'api',
  proxyStyle: 'api',
  isKeptAlive: () => false,
  reconnectsOnRefresh: true,
  isSlowToRefresh: true,
  givesPlainData: true,
  runsUserCode: false,
  needsOtherSources: false,
  isMadeOfFiles: false,
};
