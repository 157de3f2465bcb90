import type { HttpCredentials } from '../config.ts';
import { apiSourceParts, type KindRecord } from '../kind.ts';
import type { OpenApiConfig } from './config.ts';

const namesIn = (place: string, pairs: string | undefined, separator: string) =>
  pairs?.split(separator).map((pair) => `${place} ${pair.replace(/=.*/s, '').trim().toLowerCase()}`) ?? [];

/** Those that configured headers, cookies, an API key or the base URL's query fill in. */
function suppliedParameters(config: OpenApiConfig, defaults: HttpCredentials): string[] {
  const inherited = config.baseUrl === undefined ? {} : defaults;
  const headers = { ...inherited.headers, ...config.headers };
  const cookies = Object.entries(headers).find(([name]) => name.toLowerCase() === 'cookie')?.[1];
  const auth = config.auth ?? inherited.auth;
  return [
    ...Object.keys(headers).map((name) => `header ${name.toLowerCase()}`),
    ...(['bearer', 'oauth2', 'login'].includes(auth?.type ?? '') ? ['header authorization'] : []),
    ...namesIn('cookie', cookies, ';'),
    ...namesIn('query', config.baseUrl?.split('?')[1], '&'),
    ...(auth?.type === 'apiKey' && auth.name ? [`${auth.in ?? 'header'} ${auth.name.toLowerCase()}`] : []),
  ];
}

export const openapi: KindRecord<OpenApiConfig> = {
  ...apiSourceParts,
  loadDriver: () => import('./driver.ts'),
  suppliedParameters,
  withStoredPaths: (config, store) => ({
    ...config,
    location: store(config.location),
    overlays: config.overlays?.map(store),
  }),
};
