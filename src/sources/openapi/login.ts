import { ToolfoldError } from '../../core/errors.ts';
import type { Snapshot } from '../../core/snapshot.ts';
import { ApiLogin, type LoginAuth } from '../auth/api-login.ts';
import type { LoginOptions } from '../source.ts';
import type { ApiMeta, OperationBinding } from './binding.ts';
import { type ApiContext, baseUrlOf } from './call/server.ts';

export const logOut = async (context: ApiContext): Promise<boolean> =>
  context.config.auth?.type === 'login' && new ApiLogin(context, context.config.auth).tokens.forget();

/** Signs in by the document's OAuth 2 or OpenID Connect scheme. Options that are left out are those of the last login. */
export async function logIn(context: ApiContext, options: LoginOptions, snapshot?: Snapshot): Promise<LoginAuth> {
  const earlier = context.config.auth?.type === 'login' ? context.config.auth : undefined;
  const { clientId = earlier?.clientId, clientSecret = earlier?.clientSecret } = options;
  const { issuer = earlier?.issuer, tokenParams = earlier?.tokenParams } = options;
  const meta: ApiMeta = snapshot?.info.meta ?? {};
  const [found] = Object.entries(meta.securitySchemes ?? {}).flatMap(([name, scheme]) =>
    'login' in scheme && scheme.login ? { name, flow: scheme.login } : [],
  );
  if (!found && !issuer) {
    const hint = `Name its OpenID provider with --issuer URL. If the document has a scheme, run \`toolfold refresh ${context.name}\`.`;
    throw new ToolfoldError('usage', `The document of ${context.name} does not say where to sign in.`, { hint });
  }
  if (!clientId) {
    const hint = 'Register an app with the API, whose redirect URL is http://127.0.0.1/callback, and give --client-id.';
    throw new ToolfoldError('usage', `Signing in to ${context.name} needs a client id.`, { hint });
  }
  const scopes = options.scope?.match(/\S+/g) ?? earlier?.scopes;
  const auth: LoginAuth = { type: 'login', clientId, clientSecret, issuer, scopes, tokenParams };

  const bindings = snapshot?.tools.map((_, index) => snapshot.definition(index).binding as OperationBinding) ?? [];
  const ways = [meta.security, ...bindings.map(({ security }) => security)].flatMap((security) => security ?? []);
  const needed = [...new Set(ways.flatMap((way) => way[found?.name ?? ''] ?? []))];
  const whole = (url: string) => (URL.canParse(url) ? url : new URL(url, baseUrlOf(context, meta.server)).href);
  const urls = Object.entries(found?.flow ?? {}).map(([key, url]) => [key, whole(url)]);
  await new ApiLogin(context, auth).signIn(Object.fromEntries(urls), scopes ?? needed, options);
  return auth;
}
