import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type OAuthDiscoveryState,
  OAuthError,
  type OAuthTokens,
  refreshAuthorization,
  type StoredOAuthClientInformation,
} from '@modelcontextprotocol/client';
import { messageOf, ToolfoldError } from '../../../core/errors.ts';
import { hashOf } from '../../../core/hash.ts';
import type { McpContext } from '../types.ts';
import { oauthFetch } from './fetch.ts';

/** All that is needed to use a login and to renew it. */
export interface Login {
  tokens: OAuthTokens;
  client: StoredOAuthClientInformation;
  discovery: OAuthDiscoveryState;
  resource?: string;
}

type SavedLogin = Login & { renewAt?: number };

type Lease = { holder: string; until: number };

const RENEWAL_TIMEOUT_MS = 20_000;
const POLL_MS = 50;

/** A source's login, kept in the workspace's state. It is bound to the URL, so that no other server is sent it. */
export class LoginTokens {
  readonly #key: string;
  #renewing: Promise<string | undefined> | undefined;

  constructor(
    private readonly context: Pick<McpContext, 'name' | 'state' | 'secrets'>,
    url: URL,
  ) {
    this.#key = `${context.name}/login/${hashOf(url.href)}`;
  }

  save(login: Login): Promise<void> {
    const seconds = login.tokens.expires_in;
    // A little early, so that a token does not expire on the way.
    const renewAt = seconds === undefined ? undefined : Date.now() + (seconds - Math.min(30, seconds / 10)) * 1000;
    return this.context.state.set(this.#key, { ...login, renewAt } satisfies SavedLogin);
  }

  /** Says whether there was a login. */
  async forget(): Promise<boolean> {
    const login = await this.#read();
    await this.context.state.delete(this.#key);
    return login !== undefined;
  }

  async current(): Promise<string | undefined> {
    const login = await this.#read();
    const token = login?.tokens.access_token;
    return token && Date.now() > (login.renewAt ?? Infinity) ? ((await this.renew(token)) ?? token) : token;
  }

  /** A token in place of `stale`, or none if the person must sign in again. Calls at the same time share the renewal. */
  renew(stale: string): Promise<string | undefined> {
    this.#renewing ??= this.#alone(() => this.#renew(stale)).finally(() => {
      this.#renewing = undefined;
    });
    return this.#renewing;
  }

  /** Takes turns with other processes: a refresh token often works once, and using it again can end the whole login. */
  async #alone<T>(work: () => Promise<T>): Promise<T> {
    const { state } = this.context;
    const [key, holder] = [`${this.#key}/renewing`, randomUUID()];
    const take = (lease?: Lease) =>
      lease && lease.until > Date.now() ? lease : { holder, until: Date.now() + RENEWAL_TIMEOUT_MS };
    while ((await state.update(key, take, RENEWAL_TIMEOUT_MS)).holder !== holder) await sleep(POLL_MS);
    return work().finally(() => state.update(key, () => ({ holder, until: 0 }), RENEWAL_TIMEOUT_MS));
  }

  async #renew(stale: string): Promise<string | undefined> {
    const login = await this.#read();
    if (login?.tokens.access_token !== stale) return login?.tokens.access_token;
    const { tokens, client, discovery, resource } = login;
    if (!tokens.refresh_token) return undefined;
    try {
      const renewed = await refreshAuthorization(discovery.authorizationServerUrl, {
        metadata: discovery.authorizationServerMetadata,
        clientInformation: client,
        refreshToken: tokens.refresh_token,
        resource,
        fetchFn: oauthFetch(this.context.secrets.env, AbortSignal.timeout(RENEWAL_TIMEOUT_MS)),
      });
      await this.save({ ...login, tokens: renewed });
      return this.context.secrets.remember(renewed.access_token);
    } catch (cause) {
      if (cause instanceof OAuthError && !['server_error', 'temporarily_unavailable'].includes(cause.code))
        return undefined;
      const message = `Cannot renew the login of ${this.context.name}: ${messageOf(cause)}`;
      throw new ToolfoldError('unreachable', message, { hint: 'Try again later.', delivery: 'not-sent', cause });
    }
  }

  async #read(): Promise<SavedLogin | undefined> {
    const login = await this.context.state.get<SavedLogin>(this.#key);
    const secrets = [login?.tokens.access_token, login?.tokens.refresh_token, login?.client.client_secret];
    for (const secret of secrets) if (secret) this.context.secrets.remember(secret);
    return login;
  }
}
