import * as z from 'zod/mini';
import { described, textMap, texts } from '../../workspace/config/fields.ts';
import { commonKeys, credentialKeys } from '../config.ts';

export const schema = z.strictObject({
  kind: z.literal('openapi'),
  location: z.string(),
  baseUrl: described(z.string(), "Replaces the document's server URL, base path included."),
  serverVariables: described(textMap, "Values for the variables in the document's server URL."),
  allowOrigins: described(texts, 'Other origins that the document may refer to.'),
  strict: described(z.boolean(), 'Refuses a document that breaks the specification.'),
  ...credentialKeys,
  ...commonKeys,
});

export type OpenApiConfig = z.infer<typeof schema>;
