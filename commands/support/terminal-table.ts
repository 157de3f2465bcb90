import Table from 'cli-table3';
import stringWidth from 'string-width';
import type { Colors } from './output.ts';

export interface Column<Row> {
  head: string;
  cell(row: Row): string;
  align?: 'right';
  /** Gives way first when the terminal is narrow. */
  flexible?: boolean;
  /** Colours a cell, after it has been made safe. */
  paint?(text: string, row: Row): string;
}

const GAP = 2;
const NARROWEST_FLEXIBLE = 12;
/** cli-table3 takes time with the square of its rows, so long tables are drawn in pieces. */
const ROWS_AT_ONCE = 50;
const BORDERS =
  'top top-mid top-left top-right bottom bottom-mid bottom-left bottom-right left left-mid mid mid-mid right right-mid';
const CHARS = { ...Object.fromEntries(BORDERS.split(' ').map((name) => [name, ''])), middle: ' '.repeat(GAP) };

/** Narrows the widest flexible column, and then the widest of all, until the row fits. */
function fit(natural: number[], flexible: boolean[], available: number): number[] {
  const widths = [...natural];
  for (let excess = widths.reduce((sum, width) => sum + width + GAP, -GAP) - available; excess > 0; excess--) {
    const yielding = widths.map((width, index) => (flexible[index] && width > NARROWEST_FLEXIBLE ? width : 0));
    const candidates = yielding.some(Boolean) ? yielding : widths;
    const widest = Math.max(...candidates);
    if (widest <= 2) break;
    widths[candidates.indexOf(widest)] = widest - 1;
  }
  return widths;
}

export function terminalTable<Row>(
  rows: readonly Row[],
  cells: string[][],
  columns: Column<Row>[],
  width: number,
  style: Colors,
): string {
  const natural = columns.map(({ head }, index) =>
    cells.reduce((widest, line) => Math.max(widest, stringWidth(line[index] ?? '')), head.length),
  );
  const colWidths = fit(
    natural.map((each) => Math.max(1, Math.min(each, width))),
    columns.map(({ flexible }) => flexible ?? false),
    width,
  );
  const lines = [
    columns.map(({ head }) => style.dim(head.toUpperCase())),
    ...rows.map((row, at) => columns.map(({ paint }, index) => (paint ?? String)(cells[at]?.[index] ?? '', row))),
  ];
  const pieces: string[] = [];
  for (let start = 0; start < lines.length; start += ROWS_AT_ONCE) {
    const piece = new Table({
      chars: CHARS,
      colWidths,
      colAligns: columns.map(({ align }) => align ?? 'left'),
      style: { head: [], border: [], 'padding-left': 0, 'padding-right': 0 },
    });
    piece.push(...lines.slice(start, start + ROWS_AT_ONCE));
    pieces.push(piece.toString());
  }
  return pieces.join('\n').replace(/ +$/gm, '');
}
