import type { PagingWay } from '../way.ts';

const LINK = /<([^<>]*)>([^<]*)/g;
const RELATIONS = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i;

/** `Link: <…>; rel="next"` (RFC 8288). */
export const byLink: PagingWay = {
  next({ headers: { link = '' } }) {
    const targets = new Map<string, string>();
    for (const [, target = '', parameters = ''] of link.matchAll(LINK)) {
      const [, quoted, bare = ''] = RELATIONS.exec(parameters) ?? [];
      for (const relation of (quoted ?? bare).toLowerCase().split(' ')) targets.set(relation, target);
    }
    const url = targets.get('next');
    if (url) return { url };
    return ['prev', 'previous', 'first', 'last'].some((relation) => targets.has(relation)) ? 'last' : undefined;
  },
};
