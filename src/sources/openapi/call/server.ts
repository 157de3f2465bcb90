import { ToolfoldError } from '../../../core/errors.ts';
import { httpUrl } from '../../../net/http.ts';
import type { SourceContext } from '../../source.ts';
import type { Server } from '../binding.ts';
import type { OpenApiConfig } from '../config.ts';

export type ApiContext = SourceContext<OpenApiConfig>;

const ABSOLUTE = /^[a-z][\w+.-]*:\/\//i;
/** `//host/v1`, or `api.example.com/v1`, which some documents write for an absolute URL. */
const HOST_FIRST = /^(?:\/\/|(?=[\w.-]+\.[a-z]{2,}(?:[:/]|$)))/i;

const unusable = (message: string, hint: string) =>
  new ToolfoldError('invalid_config', message, { hint, delivery: 'not-sent' });

function withVariables(url: string, { variables }: Server, { name, config, secrets }: ApiContext): string {
  const given = new Map(Object.entries(config.serverVariables ?? {}));
  const defaults = new Map(Object.entries(variables ?? {}));
  return url.replace(/\{([^{}]+)\}/g, (_, variable: string) => {
    const own = given.get(variable);
    const value = own === undefined ? defaults.get(variable) : secrets.resolve(own);
    if (value !== undefined) return value;
    const hint = `Set sources.${name}.serverVariables.${variable}, or sources.${name}.baseUrl, in toolfold.json.`;
    throw unusable(`The server URL of ${name} needs a value for {${variable}}.`, hint);
  });
}

/** Where an operation's path starts. The user's base URL replaces every server of the document. */
export function baseUrlOf(context: ApiContext, server: Server = { url: '/' }): URL {
  const { name, config, secrets } = context;
  if (config.baseUrl !== undefined) return httpUrl(withVariables(secrets.resolve(config.baseUrl), server, context));
  const url = withVariables(server.url.trim() || '/', server, context);
  if (ABSOLUTE.test(url)) return httpUrl(url);
  const location = secrets.resolve(config.location);
  const isFetched = ABSOLUTE.test(location);
  if (HOST_FIRST.test(url))
    return httpUrl(url.replace(HOST_FIRST, `${isFetched ? new URL(location).protocol : 'https:'}//`));
  if (isFetched && URL.canParse(url, location)) return httpUrl(new URL(url, location).href);
  const hint = `Set sources.${name}.baseUrl in toolfold.json to the API's address, base path included.`;
  throw unusable(`The document of ${name} does not say which server runs the API.`, hint);
}
