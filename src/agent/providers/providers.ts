import type { ProviderConfig } from '../../workspace/config/models.ts';
import type { ModelProvider } from './provider.ts';

export const PROVIDERS: Record<ProviderConfig['kind'], () => Promise<{ provider: ModelProvider }>> = {
  openai: () => import('./openai.ts'),
  'openai-responses': () => import('./openai-responses.ts'),
  anthropic: () => import('./anthropic.ts'),
  gemini: () => import('./gemini.ts'),
};
