import type { Field } from '../fields.ts';
import type { PagingWay } from '../way.ts';
import { isUrl } from './url.ts';

const CURSOR =
  '(?:page|paging|pagination|start|continuation)?(?:cursor|token|marker)|continue|continuation|(?:page)?after';
const POSITION = `${CURSOR}|offset|start(?:index|at|key)?|page(?:number|key)?`;

const SAYS_NEXT = new RegExp(`^(?:next(?:${POSITION})?|(?:end|after)cursor|continue|continuation(?:token)?)$`);
const IS_POSITION = new RegExp(`^(?:${POSITION})$`);
/** These name the next page in some APIs, and the present one in others. */
const MAY_BE_NEXT = /^(?:cursor|after|marker|offset|pagetoken|paginationtoken)$/;
/** A bare `token` is a credential. */
const CURSOR_ARGUMENT = new RegExp(`^(?!token$)(?:next)?(?:${CURSOR})$`);

const saysNext = ({ name, parent }: Field) =>
  SAYS_NEXT.test(name) || (/^next(?:page)?$/.test(parent) && IS_POSITION.test(name));

const mayBeNext = ({ name, value }: Field) =>
  MAY_BE_NEXT.test(name) && typeof value === 'string' && value !== '' && (name !== 'offset' || /\D/.test(value));

/** A value of the response that an argument takes as it is: `next_cursor`, `nextPageToken`, `metadata.continue`. */
export const byCursor: PagingWay = {
  next(page, isKnown) {
    const sure = page.candidates(saysNext);
    const fields = sure.length > 0 || !(page.listPath || isKnown) ? sure : page.candidates(mayBeNext);
    let isLast = false;
    for (const { name, value } of fields) {
      const position = name.replace(/^next/, '');
      const argument = page.argument(name, position === 'token' ? name : position, CURSOR_ARGUMENT);
      if (!argument || isUrl(value) || value === true || Array.isArray(value)) continue;
      const isEcho = sure.length === 0 && value === argument.value && !isKnown;
      if (isEcho) continue;
      if (value && page.hasMore !== false) return { path: argument.path, value };
      isLast = true;
    }
    return isLast && page.hasMore !== true ? 'last' : undefined;
  },
};
