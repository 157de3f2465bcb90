import { apiSourceParts, type KindRecord } from '../kind.ts';
import type { GraphqlConfig } from './config.ts';

export const graphql: KindRecord<GraphqlConfig> = {
  ...apiSourceParts,
  loadDriver: () => import('./driver.ts'),
  suppliedParameters: () => [],
  withStoredPaths: (config, store) => ({ ...config, location: store(config.location) }),
};
