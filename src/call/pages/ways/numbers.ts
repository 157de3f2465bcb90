import { countIn, type Field } from '../fields.ts';
import type { Page } from '../page.ts';
import type { PagingWay } from '../way.ts';

const OFFSET = /^(?:(?:page)?offset|skip|start(?:at|index)?)$/;
const PAGE_NUMBER = /^(?:current)?page(?:number|num|no|index)?$/;
const PAGE_TOTAL = /^(?:pagination)?(?:totalpages?|pagecount|(?:num|nb)?pages|lastpage)$/;

/** The argument, if the page is a list and the argument counts: a `start` is as often a date. */
function counter(page: Page, name: RegExp): Field | undefined {
  const argument = page.argument(name);
  if (!argument || !page.listPath || countIn(argument.value ?? 0) === undefined) return undefined;
  const schema = page.schemaOf(argument);
  return schema.hasFormat('date') || schema.hasFormat('date-time') ? undefined : argument;
}

/** With no total, only a full page is a sign of another. */
const isFull = ({ items, askedSize, fullSize }: Page, isKnown: boolean): boolean | undefined =>
  isKnown ? items.length === fullSize : items.length === askedSize || undefined;

/** An argument that says how many items to skip. */
export const byOffset: PagingWay = {
  next(page, isKnown) {
    const argument = counter(page, OFFSET);
    if (!argument) return undefined;
    const { total, items } = page;
    const base = page.schemaOf(argument).start === 1 ? 1 : 0;
    const value = (countIn(argument.value) ?? base) + items.length;
    const goesOn = page.hasMore ?? (total === undefined ? isFull(page, isKnown) : value - base < total);
    if (goesOn === undefined) return undefined;
    return goesOn && items.length > 0 ? { path: argument.path, value } : 'last';
  },
};

const numberOf = (page: Page): number | undefined =>
  countIn(page.argument(PAGE_NUMBER)?.value) ?? page.count(PAGE_NUMBER) ?? page.count(/^number$/);

/** Whether items are left after a page that has `earlier` pages before it. */
function leavesItems(page: Page, earlier: number, total: number): boolean {
  const { items, askedSize = 0, fullSize } = page;
  // A server may give fewer than were asked for, so a size that it did not keep to counts only where it adds up.
  const sizes = [askedSize, page.count(/^(?:limit|perpage|pagesize|size)$/) ?? 0];
  if (sizes.some((size) => earlier * size + items.length === total)) return false;
  return earlier * fullSize + items.length < total;
}

/** An argument that counts pages, from 1 unless the document or the response starts at 0. */
export const byPageNumber: PagingWay = {
  next(page, isKnown) {
    const argument = counter(page, PAGE_NUMBER);
    if (!argument) return undefined;
    const { total, items } = page;
    const base = numberOf(page.first) === 0 || page.schemaOf(argument).start === 0 ? 0 : 1;
    const number = numberOf(page) ?? base;
    const pages = page.count(PAGE_TOTAL);
    let goesOn = page.hasMore;
    if (pages !== undefined) goesOn ??= number - base + 1 < pages;
    if (total !== undefined) goesOn ??= leavesItems(page, number - base, total);
    goesOn ??= isFull(page, isKnown);
    if (goesOn === undefined) return undefined;
    return goesOn && items.length > 0 ? { path: argument.path, value: number + 1 } : 'last';
  },
};
