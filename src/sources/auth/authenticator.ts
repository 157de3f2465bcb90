/** A request as it is about to be sent. Header names are in lower case. */
export interface SignableRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface AuthenticatorContext {
  /** The source's name. */
  source: string;
  /** For a library's authenticator, the tenant whose call this is. */
  tenant?: string;
  /** The value of an environment variable, which is masked in all output from then on. Throws if it is not set. */
  secret(name: string): string;
  /** Masks another value, such as a token that the function obtained, and gives it back. */
  mask(value: string): string;
  signal?: AbortSignal;
}

type Changes = Partial<SignableRequest> | undefined;

/**
 * Signs a request, for the schemes that toolfold does not know. It changes the request, or returns the parts that
 * change; returned headers are added to the others. It runs last, before each try, and never for a dry run.
 */
export type Authenticator = (
  request: SignableRequest,
  context: AuthenticatorContext,
) => Changes | void | Promise<Changes> | Promise<void>;
