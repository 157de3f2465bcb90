import type { Snapshot } from '../../../core/snapshot.ts';
import type { GovernedTool } from '../../source.ts';
import type { ApiMeta, OperationBinding } from '../binding.ts';
import { isPublic } from './security.ts';

/** These tell who the caller is, so they need a credential and little else. */
const IDENTITY = /\/(?:me|user|whoami|account|profile|self|userinfo)\/?$/i;
/** Some APIs act on a GET. */
const ACTION =
  /log.?(?:in|out|off)|sign.?(?:in|out)|delete|remove|reset|clear|purge|flush|start|stop|shutdown|reboot|kill|send|trigger|cancel|revoke|refresh|reload|sync|create|update|generate|exec|enable|disable|subscribe|export|watch|stream/i;

const isHarmless = ({ endpoint = '', remoteName, risk, exposure, confirm }: GovernedTool) =>
  /^GET [^{]*$/.test(endpoint) &&
  risk === 'read' &&
  exposure !== 'hidden' &&
  !confirm &&
  !ACTION.test(endpoint + remoteName);

const MOST_TRIED = 8;

/** Visible GETs that need no arguments, those that are likeliest to check the credential first. */
export function harmlessOperations(tools: readonly GovernedTool[], snapshot: Snapshot): OperationBinding[] {
  const rank = ({ endpoint = '' }: GovernedTool) => (IDENTITY.test(endpoint) ? 0 : 1000) + endpoint.length;
  const bindings = tools
    .filter(isHarmless)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ index }) => snapshot.definition(index))
    .filter(({ inputSchema: { required } }) => !Array.isArray(required) || required.length === 0)
    .map(({ binding }) => binding as OperationBinding);
  const meta: ApiMeta = snapshot.info.meta ?? {};
  const openness = (binding: OperationBinding) =>
    (binding.security ?? meta.security)?.length ? 0 : isPublic(meta, binding) ? 2 : 1;
  return bindings.sort((a, b) => openness(a) - openness(b)).slice(0, MOST_TRIED);
}
