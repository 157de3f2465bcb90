import { valueAt } from '../fields.ts';
import type { PagingWay } from '../way.ts';

const AFTER = /^(?:start(?:ing)?after|after|(?:after|since|last)id)$/;
const BEFORE = /^(?:endingbefore|before|beforeid)$/;

/** `has_more`, and an argument that takes the id of the last item. */
export const byLastId: PagingWay = {
  next(page, isKnown) {
    const { hasMore = isKnown ? page.items.length > 0 : undefined, items, listing } = page;
    const [after, before] = [page.argument(AFTER), page.argument(BEFORE)];
    if (!after || hasMore === undefined) return undefined;
    if (!hasMore) return 'last';
    // Whoever asked for what comes before an item is reading backwards.
    const isBackwards = before?.value !== undefined && after.value === undefined;
    const { field } = listing.stated;
    const given = page.fields.find(({ name }) => !field && name === (isBackwards ? 'firstid' : 'lastid'));
    const value = given?.value ?? valueAt(items.at(isBackwards ? 0 : -1), (field ?? 'id').split('.'));
    return value === undefined ? undefined : { path: (isBackwards ? before : after).path, value };
  },
};
