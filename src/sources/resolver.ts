export interface ResolverContext {
  /** The source's name. */
  source: string;
  signal: AbortSignal;
}

type Resolved = string | Uint8Array | object | undefined;

/**
 * Supplies an API document, or a file that one refers to, as text, bytes or parsed data. It is asked before any file
 * or URL is read, and gives `undefined` to leave that to toolfold.
 */
export type DocumentResolver = (url: string, context: ResolverContext) => Resolved | Promise<Resolved>;
