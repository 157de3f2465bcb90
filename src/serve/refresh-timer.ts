import { setTimeout } from 'node:timers/promises';
import { messageOf } from '../core/errors.ts';
import { refreshSources } from '../gateway/manage/refresh.ts';
import type { Service } from './service.ts';

/** Rediscovers the served sources until `signal` aborts. The wait starts after each round, so rounds never overlap. */
export async function refreshEvery(service: Service, intervalMs: number, signal: AbortSignal): Promise<void> {
  const { gateway } = service;
  while (await setTimeout(intervalMs, true, { signal }).catch(() => false)) {
    try {
      for (const { source, error } of await refreshSources(gateway, service.sourceNames(), { signal })) {
        if (error) gateway.runtime.onWarning(`${source} keeps its old tools. ${error.message}`);
      }
    } catch (error) {
      if (!signal.aborted) gateway.runtime.onWarning(`The refresh failed. ${messageOf(error)}`);
    }
  }
}
