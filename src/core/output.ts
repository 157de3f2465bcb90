import type { PagingFacts } from './paging.ts';

/** One block of an MCP result. Fields that toolfold does not read pass through. */
export interface ContentBlock {
  type: string;
  text?: string;
  /** Base64, for images and audio. */
  data?: string;
  mimeType?: string;
  [field: string]: unknown;
}

export interface McpResult {
  content: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
  [field: string]: unknown;
}

/** What an HTTP tool's response says besides its body. Header names are in lower case. */
export interface ResponseFacts {
  status?: number;
  headers?: Record<string, string>;
  url?: string;
}

interface OutputFacts extends ResponseFacts {
  /** The body as it came. To give an output other data, use `withData`, which drops it. */
  bytes?: Uint8Array;
  mediaType?: string;
  /** Why a body that is labelled as text stayed bytes. */
  notText?: string;
  /** The data of a body that is XML. `value` is its text. */
  xml?: unknown;
  /** `value` lists the events of a stream that was closed before its end. */
  partial?: boolean;
  /** A write got 303 See Other, and this answers the GET that followed. */
  isSeeOther?: boolean;
  /** The arguments that the base URL or the operation's path overrides, in whole or in part. */
  overridden?: string[];
  /** The caller took the body as it came, so `value` lacks it. */
  isHandedOver?: boolean;
  /** What went wrong with a part of it, as GraphQL reports. */
  errors?: unknown[];
  paging?: PagingFacts;
  /** For a result that has only the fields that were asked for: the argument that asks for others. */
  fieldsArgument?: string;
}

/** What one attempt at a tool gave. Sources make it, and `src/result` takes it apart. */
export type ToolOutput = OutputFacts &
  (
    | {
        kind: 'data';
        /** Parsed JSON, text, or `null` for an empty response. */
        value: unknown;
      }
    | { kind: 'binary'; value?: undefined; bytes: Uint8Array; mediaType: string }
    | { kind: 'mcp'; value: McpResult }
  );

export const factsOf = (output: ToolOutput | undefined): ResponseFacts => ({
  status: output?.status,
  headers: output?.headers,
});

/** What a call would send. The pipeline masks its secrets. */
export type RequestPreview =
  | { kind: 'http'; method: string; url: string; headers: Record<string, string>; body?: string }
  /** `target` says in a few words where it would go, such as `MCP tools/call echo`. */
  | { kind: 'other'; target: string; payload: unknown };

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/** A question that a tool asks its user in the middle of a call: MCP's elicitation. */
export interface InputRequest {
  message: string;
  /** What the tool calls this question, if it names it. */
  key?: string;
  requestedSchema?: Record<string, unknown>;
  [field: string]: unknown;
}

export interface InputResponse {
  action: 'accept' | 'decline' | 'cancel';
  content?: Record<string, unknown>;
}
