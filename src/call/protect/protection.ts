import type { ToolfoldError } from '../../core/errors.ts';
import type { StateStore } from '../../core/stores.ts';
import type { Policy } from '../../core/tool.ts';
import type { Deadline } from './deadline.ts';
import type { RetryDecision } from './retry-decision.ts';

/** How one piece of remote work is protected. */
export interface Protection {
  state: StateStore;
  /** Names the work in errors, and keys its breakers and limits. */
  name: string;
  /** Other keys for limits that are shared with other work. */
  shared?: { rateLimit?: string; concurrency?: string };
  /** Gives it breakers of its own: one tenant's credentials or requests must not shut another out. */
  tenant?: string;
  policy: Policy;
  /** Part of a procedure that is under way, which a refusal would leave half done. */
  isStep?: boolean;
  /** One a route. Default: a single route. */
  weights?: readonly number[];
  signal?: AbortSignal;
  /** Replaces the judgement of what may follow a failed try. */
  decision?(error: ToolfoldError): RetryDecision;
  /** Tells of each try, wait and skipped route. */
  onStep?(step: string, detail: string): void;
}

/** Makes one try on a route. A failure is a `ToolfoldError` that says its `delivery` and any `status`. */
export type Attempt<T> = (route: number, deadline: Deadline) => Promise<T>;
