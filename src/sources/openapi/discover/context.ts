import type { SourceConfigOf } from '../../../workspace/config/source.ts';
import type { SourceContext } from '../../source.ts';

export type ApiContext = SourceContext<SourceConfigOf<'openapi'>>;

/** Whether a source's `location` is a URL to fetch, and not a file's path. */
export const isRemote = (location: string): boolean => /^https?:\/\//i.test(location);
