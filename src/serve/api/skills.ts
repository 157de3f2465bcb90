import type { Tool } from '../../catalog/tool.ts';
import type { ScopedGateway } from '../../gateway/scoped-gateway.ts';
import { isSkillSource } from '../../sources/skill/kind.ts';
import { route } from '../http/route.ts';
import { answerCall, callOptionsOf } from './call-routes.ts';
import { anyObject } from './fields.ts';

const skillsOf = ({ catalog }: ScopedGateway): Tool[] =>
  catalog.tools.filter(({ source }) => isSkillSource(catalog.source(source).config));

export const skillRoutes = [
  route({
    method: 'GET',
    path: '/v1/skills',
    id: 'list_skills',
    summary: 'List the skills',
    role: 'tenant',
    takesRun: true,
    handle: ({ withScoped }) =>
      withScoped(async (scoped) => ({
        skills: skillsOf(scoped).map(({ remoteName: id, name, version, summary: description }) => ({
          id,
          name,
          version,
          description,
        })),
      })),
  }),

  route({
    method: 'POST',
    path: '/v1/skills/{id}',
    id: 'run_skill',
    summary: 'Run a skill, by id or id@version. The body is its inputs',
    role: 'tenant',
    takesRun: true,
    input: anyObject,
    async handle(exchange, inputs) {
      const { id = '' } = exchange.params;
      // Only skills are looked among, so that no other tool can be reached here.
      const { name, version } = await exchange.withScoped(async (scoped) =>
        scoped.catalog.lookupAmong(skillsOf(scoped)).get(id),
      );
      return answerCall(exchange, id.includes('@') ? `${name}@${version}` : name, inputs, callOptionsOf(exchange, {}));
    },
  }),
];
