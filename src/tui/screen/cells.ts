import stringWidth from 'string-width';

const ASCII = /^[ -~]*$/;
/** A character with the marks, modifiers and joined emoji that follow it. `Intl.Segmenter` is too slow for each frame. */
const CLUSTER = /\p{RI}{2}|[\s\S](?:[\p{M}\p{EMod}\u1160-\u11ff\u{e0020}-\u{e007f}]|\u200d\p{ExtPict}?){0,30}/gu;
const TAB = '  ';
const MOST_WIDTHS_KEPT = 50_000;

const widths = new Map<string, number>([['\t', TAB.length]]);

function clusterWidth(cluster: string): number {
  const width = widths.get(cluster) ?? stringWidth(cluster);
  if (widths.size < MOST_WIDTHS_KEPT) widths.set(cluster, width);
  return width;
}

/** What a reader takes for the characters of a text. */
export const clustersOf = (text: string): string[] => text.match(CLUSTER) ?? [];

/** How many cells of a terminal a line takes. */
export function widthOf(text: string): number {
  return ASCII.test(text) ? text.length : clustersOf(text).reduce((sum, cluster) => sum + clusterWidth(cluster), 0);
}

/** The longest start of a line that fits in `width` cells. It never ends inside a character. */
export function takeCells(text: string, width: number): string {
  const start = text.slice(0, Math.max(0, width) + 1);
  if (ASCII.test(start)) return start.slice(0, Math.max(0, width));
  let used = 0;
  for (const { 0: cluster, index } of text.matchAll(CLUSTER)) {
    used += clusterWidth(cluster);
    if (used > width) return text.slice(0, index);
  }
  return text;
}

export const withoutTabs = (text: string): string => text.replaceAll('\t', TAB);
