import * as z from 'zod/mini';
import { described, texts } from './fields.ts';

const origins = described(texts, 'For the workspace default: more origins that may be sent this credential.');

export const authSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('none') }),
  z.strictObject({ type: z.literal('bearer'), token: z.string(), origins }),
  z.strictObject({ type: z.literal('basic'), username: z.string(), password: z.string(), origins }),
  z.strictObject({
    type: z.literal('apiKey'),
    value: z.string(),
    name: described(z.string(), 'The header, query parameter or cookie. Default: what the document says.'),
    in: z.optional(z.enum(['header', 'query', 'cookie'])),
    origins,
  }),
  z.strictObject({
    type: z.literal('oauth2'),
    clientId: z.string(),
    clientSecret: z.string(),
    tokenUrl: described(z.string(), 'Default: what the document says.'),
    scopes: z.optional(texts),
    origins,
  }),
  z.strictObject({ type: z.literal('module'), path: z.string(), origins }),
]);

export type AuthConfig = z.infer<typeof authSchema>;
