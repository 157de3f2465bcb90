import type { PagingWayName } from '../../core/paging.ts';
import type { PagingWay } from './way.ts';
import { byCursor } from './ways/cursor.ts';
import { byLastId } from './ways/last-id.ts';
import { byLink } from './ways/link.ts';
import { byOffset, byPageNumber } from './ways/numbers.ts';
import { byUrl } from './ways/url.ts';

export const WAYS: Record<PagingWayName, PagingWay> = {
  link: byLink,
  cursor: byCursor,
  url: byUrl,
  'last-id': byLastId,
  offset: byOffset,
  page: byPageNumber,
};
