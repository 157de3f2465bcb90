import type { Tool } from '../catalog/tool.ts';
import type { ErrorReport } from '../core/errors.ts';
import type { JsonObject } from '../core/json.ts';
import type { InputRequest, InputResponse, Progress, RequestPreview, ToolOutput } from '../core/output.ts';

import type { PageCount, PagesReport } from '../core/paging.ts';
import type { StreamOptions } from '../net/stream.ts';
import type { DownstreamClient } from '../sources/source.ts';
import type { Recording } from './recording/recording.ts';

/** Who is calling. What the pipeline keeps for one caller is never given to another. */
export interface Caller {
  tenant?: string;
  run?: string;
  /** Handed to local tools' handlers. */
  context?: JsonObject;
}

/** How a face makes a call. Only `pages` can come from a model's arguments. */
export interface CallOptions {
  caller?: Caller;
  requestId?: string;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** Stops after validation, and gives the request that would be sent. */
  dryRun?: boolean;
  /** Default true. */
  repair?: boolean;
  /** With false, the arguments are sent as given. Default: the policy's. */
  validate?: boolean;
  /** Fetches this many pages, and joins them. */
  pages?: PageCount;
  /** Takes each page's items as they come. None is then kept for the result. */
  onItems?(items: unknown[]): Promise<void> | void;
  stream?: StreamOptions;
  /** The W3C header of the request that led to this call. */
  traceparent?: string;
  /** It is one step of a request that was let in, so it waits for a rate limit. */
  isStep?: boolean;
  /** Refuses every tool whose risk is not `read`. */
  readOnly?: boolean;
  /** Asks a person. Without it, a call that needs confirmation is refused. */
  confirm?(tool: Tool, args: JsonObject): Promise<boolean>;
  /** Hears of the call once its arguments are repaired and valid. Not of nested calls. */
  onValid?(tool: Tool, args: JsonObject): void;
  client?: DownstreamClient;
  /** In place of the gateway's. */
  recording?: Recording;
  /** The sources whose instructions the model has had with a detail. A face that has conversations keeps one for each. */
  introduced?: Set<string>;
  onProgress?(progress: Progress): void;
  onInput?(request: InputRequest): Promise<InputResponse>;
}

/** One change that made an argument fit its schema. */
export interface Repair {
  path: string;
  from: unknown;
  to: unknown;
  reason: string;
}

/** How every call ends, whatever its source. Secrets are masked. A failure is a result too, never an exception. */
export interface CallResult {
  ok: boolean;
  /** The tool's name in the catalog, or what was asked for when no tool has that name. */
  tool: string;
  /** The version that ran, for a tool that has one. */
  version?: string;
  requestId: string;
  elapsedMs: number;
  repairs: Repair[];
  /** What looked wrong in the arguments, and was sent all the same. */
  warnings?: string[];
  /** Set when there is another page. */
  next?: { args: JsonObject };
  pages?: PagesReport;
  /** Set when it was recorded or replayed, so that nothing made from it may differ between runs. */
  isRecorded?: boolean;
  /** What the tool gave, with a failure too. */
  output?: ToolOutput;
  /** What a dry run would send. */
  request?: RequestPreview;
  /** Set when `output` stands in for a call that failed. */
  fallback?: { kind: 'cached' | 'default'; reason: ErrorReport };
  error?: ErrorReport;
}
