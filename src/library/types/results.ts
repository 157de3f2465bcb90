import type { ErrorReport } from '../../core/errors.ts';
import type { RequestPreview } from '../../core/output.ts';
import type { Exposure, JsonSchema, Risk, Stage } from '../../core/tool.ts';

export interface ToolInfo {
  name: string;
  source: string;
  remoteName: string;
  group: string;
  description: string;
  /** `METHOD /path`, for an operation. */
  endpoint?: string;
  risk: Risk;
}

interface GovernedTool extends ToolInfo {
  version?: string;
  exposure: Exposure;
  confirm: boolean;
}

export interface ListedTool extends GovernedTool {
  /** As a tool of its own. */
  tokens: number;
}

export interface ToolDetail extends GovernedTool {
  inputSchema: JsonSchema;
  outputSchema?: JsonSchema;
}

export interface SearchResult {
  /** Best first. */
  results: (ToolInfo & { score: number })[];
  total: number;
}

/** How a call ended. Secrets are masked. */
export interface CallResult {
  ok: boolean;
  tool: string;
  version?: string;
  requestId: string;
  elapsedMs: number;
  /** The upstream HTTP status. */
  status?: number;
  /** The parsed body of an HTTP tool, the whole result object of an MCP tool, or what a handler returned. */
  result: unknown;
  repairs: { path: string; from: unknown; to: unknown; reason: string }[];
  /** What a dry run would send. */
  request?: RequestPreview;
  /** Set when `result` stands in for a call that failed. */
  fallback?: { kind: 'cached' | 'default'; reason: ErrorReport };
  error?: ErrorReport;
}

export interface AddedSource {
  source: string;
  replaced: boolean;
  /** The source's visible tools. */
  toolCount: number;
  stage: Stage;
  warnings: string[];
}

/** With an `error`, the source keeps the tools that it had. */
export interface RefreshedSource {
  source: string;
  warnings: string[];
  error?: ErrorReport;
}
