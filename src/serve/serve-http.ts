import { apiRoutes } from './api/routes.ts';
import { type HttpOptions, type HttpServer, listen } from './http/server.ts';
import type { Service } from './service.ts';

/** Everything that is served over HTTP, on one port. */
export function serveHttp(service: Service, options: HttpOptions): Promise<HttpServer> {
  return listen(service, apiRoutes({ hasAdmin: options.adminToken !== undefined }), options);
}
