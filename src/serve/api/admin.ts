import * as z from 'zod/mini';
import { removeTools } from '../../gateway/manage/file-sources.ts';
import { applyOverride, overruled, targetsOf } from '../../gateway/manage/govern.ts';
import { addHttpTool } from '../../gateway/manage/http-tools.ts';
import { described } from '../../settings/fields.ts';
import { overrideSchema } from '../../settings/override.ts';
import { route } from '../http/route.ts';
import { anyObject } from './fields.ts';

/** These exist only when an admin token is set. */
export const adminRoutes = [
  route({
    method: 'POST',
    path: '/v1/admin/govern',
    id: 'govern',
    summary: 'Set exposure, risk and other rules for a tool or a glob',
    role: 'admin',
    input: z.extend(overrideSchema, {
      tool: z.string(),
      reset: described(z.boolean(), 'First removes what was set for this tool or glob.'),
    }),
    async handle({ service: { gateway } }, { tool, reset, ...change }) {
      const targets = targetsOf(gateway.scoped().catalog, tool);
      await gateway.updateSettings((draft) => {
        for (const target of targets) applyOverride(draft, target, change, reset);
      });
      const names = new Set(targets.flatMap(({ tools }) => tools.map(({ name }) => name)));
      const governed = gateway.scoped().catalog.all.filter(({ name }) => names.has(name));
      const tools = governed.map(({ name, exposure, risk, confirm, rule }) => ({
        name,
        exposure,
        risk,
        confirm,
        rule,
      }));
      return { ok: true, tools, warnings: [overruled(governed, change) ?? []].flat() };
    },
  }),

  route({
    method: 'POST',
    path: '/v1/admin/sources/{source}/tools',
    id: 'add_tool',
    summary: 'Add or replace a declared HTTP tool, given as in a tools file',
    role: 'admin',
    input: anyObject,
    async handle({ service, response, params: { source = '' } }, declaration) {
      const added = await addHttpTool(service.gateway, source, declaration);
      await service.replica?.publishChanges();
      response.statusCode = 201;
      return { ok: true, source, ...added };
    },
  }),

  route({
    method: 'DELETE',
    path: '/v1/admin/sources/{source}/tools/{tool}',
    id: 'remove_tool',
    summary: 'Remove a declared tool',
    role: 'admin',
    handle: async ({ service, params: { source = '', tool = '' } }) => ({
      ok: true,
      source,
      tools: await removeTools(service.gateway, source, [tool]),
    }),
  }),
];
