import { type HttpRoute, route } from '../http/route.ts';
import { adminRoutes } from './admin.ts';
import { callRoutes } from './call-routes.ts';
import { documentOf } from './document.ts';
import { lookRoutes } from './look.ts';
import { modelRoutes } from './models.ts';
import { operateRoutes } from './operate.ts';
import { runRoutes } from './runs.ts';
import { skillRoutes } from './skills.ts';

/** The HTTP API, and the document that describes it. */
export function apiRoutes({ hasAdmin }: { hasAdmin: boolean }): HttpRoute[] {
  const routes = [
    ...lookRoutes,
    ...callRoutes,
    ...runRoutes,
    ...skillRoutes,
    ...modelRoutes,
    ...operateRoutes,
    ...(hasAdmin ? adminRoutes : []),
  ];
  const document = route({
    method: 'GET',
    path: '/openapi.json',
    id: 'document',
    summary: 'Get the OpenAPI document',
    role: 'anyone',
    handle: async () => documentOf(routes),
  });
  return [...routes, document];
}
