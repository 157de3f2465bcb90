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

/** A visible GET that needs no arguments, and that is likely to check the credential. */
export function harmlessOperation(tools: readonly GovernedTool[], snapshot: Snapshot): OperationBinding | undefined {
  const rank = ({ endpoint = '' }: GovernedTool) => (IDENTITY.test(endpoint) ? 0 : 1000) + endpoint.length;
  const bindings = tools
    .filter(isHarmless)
    .sort((a, b) => rank(a) - rank(b))
    .map(({ index }) => snapshot.definition(index))
    .filter(({ inputSchema: { required } }) => !Array.isArray(required) || required.length === 0)
    .map(({ binding }) => binding as OperationBinding);
  const meta: ApiMeta = snapshot.info.meta ?? {};
  return (
    bindings.find(({ security = meta.security }) => security?.length) ??
    bindings.find((binding) => !isPublic(meta, binding)) ??
    bindings[0]
  );
}
