import { isObject, type JsonObject } from '../../core/json.ts';
import type { Progress } from '../../core/output.ts';
import type { Service, ServiceCaller } from '../service.ts';
import { type Ask, modesOf } from './asking.ts';
import type { Offer } from './offer.ts';
import type { Peer, Send, Terms } from './peer.ts';
import {
  CODES,
  capabilitiesIn,
  isId,
  LEGACY,
  META,
  MODERN,
  notification,
  objectOr,
  RpcError,
  type RpcRequest,
  SERVER_INFO,
} from './protocol.ts';
import type { Rounds } from './rounds.ts';
import { firstAbort } from './signals.ts';
import type { CallChannel, McpToolCall } from './tools-call.ts';

/** How a transport ties one request to its client. */
export interface RequestChannel {
  client: ServiceCaller;
  peer: Peer;
  /** Sends a message ahead of the response. Absent if the client takes none. */
  send?: Send;
  /** Aborts when nothing can reach the client any more. */
  gone?: AbortSignal;
  /** Aborts when the client may no longer listen. */
  dismissed?: AbortSignal;
}

/** What a method needs of the server. */
export interface MethodHost {
  service: Service;
  rounds: Rounds;
  closing: AbortSignal;
  offerFor(client: ServiceCaller): Promise<Offer>;
  watch(client: ServiceCaller, hash: string, onChange: (hash: string) => void): () => void;
}

export interface MethodContext extends RequestChannel {
  server: MethodHost;
  /** Aborts when the request is cancelled. */
  signal: AbortSignal;
}

type Method = (request: RpcRequest, context: MethodContext) => Promise<JsonObject>;

export const LIST_CHANGED = 'notifications/tools/list_changed';

const CAPABILITIES = { tools: { listChanged: true } };
/** A view can change at any time, and is one tenant's. */
const UNCACHED = { ttlMs: 0, cacheScope: 'private' };

async function introduce({ server, client, peer }: MethodContext, terms: Terms): Promise<JsonObject> {
  // At once, for a script whose next request does not wait for this response.
  peer.terms = terms;
  const { instruction, instructionHash, hash } = await server.offerFor(client);
  peer.terms = { ...terms, instructionHash };
  peer.seen = hash;
  return { capabilities: CAPABILITIES, ...(instruction !== '' && { instructions: instruction }) };
}

const initialize: Method = async ({ params }, context) => {
  const revision = LEGACY.find((each) => each === params.protocolVersion) ?? LEGACY[0];
  const told = await introduce(context, { revision, modes: modesOf(objectOr(params.capabilities)) });
  return { protocolVersion: revision, serverInfo: SERVER_INFO, ...told };
};

const discover: Method = async (_, context) => ({
  supportedVersions: [MODERN],
  ...(await introduce(context, context.peer.terms)),
  ...UNCACHED,
});

/** An instruction cannot be sent again, so a client that has an older one finds today's in a proxy tool. */
const listTools: Method = async ({ params }, { server, client, peer }) => {
  if (params.cursor) throw new RpcError(CODES.invalidParams, 'There is no such cursor: the list has one page.');
  const offer = await server.offerFor(client);
  const { instructionHash = offer.instructionHash } = peer.terms;
  peer.seen = offer.hash;
  return { tools: instructionHash === offer.instructionHash ? offer.tools : offer.toolsWithInstruction };
};

function runnerOf(
  { params }: RpcRequest,
  { server, client }: MethodContext,
  terms: Pick<McpToolCall, 'revision' | 'modes'>,
) {
  const { name, arguments: args } = params;
  if (typeof name !== 'string') throw new RpcError(CODES.invalidParams, 'tools/call needs the name of a tool.');
  return async (line: CallChannel) =>
    (await loadCall()).callTool((work) => server.service.withScoped(client, work), { ...terms, name, args }, line);
}

/** The pipeline loads at the first call, which keeps it out of the time to the first list. */
let calling: Promise<typeof import('./tools-call.ts')> | undefined;
const loadCall = () => {
  calling ??= import('./tools-call.ts');
  return calling;
};

const reporterOf =
  ({ meta: { progressToken } }: RpcRequest, { send }: MethodContext) =>
  (progress: Progress) => {
    if (isId(progressToken)) send?.(notification('notifications/progress', { progressToken, ...progress }));
  };

const callAsking: Method = async (request, context) => {
  const { server, peer, send, signal, gone } = context;
  const run = runnerOf(request, context, { revision: peer.terms.revision, modes: send ? peer.terms.modes : [] });
  const ended = new AbortController();
  const signals = [signal, ended.signal, server.closing, ...(gone ? [gone] : [])];
  let hasAsked = false;
  const ask: Ask = (question) => {
    hasAsked = true;
    return peer.ask(question, (message) => send?.(message), signals);
  };
  try {
    return await run({ signal, onProgress: reporterOf(request, context), ask });
  } finally {
    // Aborting makes an error with a stack, which most calls can spare.
    if (hasAsked) ended.abort();
  }
};

const callInRounds: Method = async (request, context) => {
  const { server, client, signal } = context;
  const run = runnerOf(request, context, { revision: MODERN, modes: modesOf(capabilitiesIn(request)) });
  return server.rounds.play(client, request.params, { signal, onProgress: reporterOf(request, context) }, run);
};

const listen: Method = async ({ id, params: { notifications } }, { server, client, send, signal, dismissed }) => {
  if (!isObject(notifications) || !send) {
    throw new RpcError(
      CODES.invalidParams,
      'subscriptions/listen needs `notifications`, and a client that takes a stream.',
    );
  }
  const _meta = { [META.subscription]: id };
  const isWanted = notifications.toolsListChanged === true;
  const { hash } = await server.offerFor(client);
  const honoured = isWanted ? { toolsListChanged: true } : {};
  send(notification('notifications/subscriptions/acknowledged', { notifications: honoured, _meta }));
  if (!isWanted) return { _meta };
  const stop = server.watch(client, hash, () => send(notification(LIST_CHANGED, { _meta })));
  await firstAbort(signal, server.closing, dismissed);
  stop();
  return { _meta };
};

export const LEGACY_METHODS = new Map<string, Method>([
  ['initialize', initialize],
  ['ping', async () => ({})],
  ['tools/list', listTools],
  ['tools/call', callAsking],
]);

export const MODERN_METHODS = new Map<string, Method>([
  ['server/discover', discover],
  ['subscriptions/listen', listen],
  ['tools/list', async (request, context) => ({ ...(await listTools(request, context)), ...UNCACHED })],
  ['tools/call', callInRounds],
]);
