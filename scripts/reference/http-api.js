import { apiRoutes } from '../../src/serve/api/routes.ts';
import { code, table } from './markdown.js';

const WHO = { anyone: 'Anyone', tenant: 'Any key', operator: "The server's token", admin: 'The admin token' };

export const httpApiPage = () => [
  '# The HTTP API',
  '`toolfold serve --http PORT` has these routes, besides `/mcp` and `/metrics`. `/openapi.json` describes every field.\nA failure is `{"ok": false, "error": {"code", "message", "hint"}}`, with the status that [errors](errors.md) gives.\nA call that needs confirmation is always refused here, as a model may be writing the request.',
  table(
    ['Route', 'What it does', 'Takes', 'Who may'],
    apiRoutes({ hasAdmin: true }).map(({ method, path, summary, input, takesRun, role }) => [
      code(`${method} ${path}`),
      summary,
      [...Object.keys(input?.shape ?? {}), ...(takesRun ? ['?run'] : [])].map(code).join(', '),
      WHO[role],
    ]),
  ),
];
