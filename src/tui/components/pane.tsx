import type { BoxProps } from 'ink';
import type { ReactNode } from 'react';
import { Canvas } from '../screen/canvas.tsx';
import { fit, type Line, type Size, span, spread, truncate } from '../screen/line.ts';

export interface PaneContent {
  lines: readonly Line[];
  /** Stand in the top border at the right, and in the bottom border. */
  badge?: Line;
  position?: string;
  /** The part of the whole that shows, from 0 to 1, for a scroll bar. */
  shown?: { from: number; to: number };
}

interface Props extends BoxProps {
  title: Line;
  isFocused: boolean;
  children(size: Size): PaneContent;
}

/** The focused pane's border is heavy as well as coloured, so that it shows without colour. */
const BORDERS = {
  focused: { corners: ['┏', '┓', '┗', '┛'], across: '━', side: '┃' },
  other: { corners: ['╭', '╮', '╰', '╯'], across: '─', side: '│' },
} as const;
const THUMB = '▐';

/** A box with its title in the border. */
export function Pane({ title, isFocused, children: content, ...box }: Props): ReactNode {
  const tone = isFocused ? 'accent' : 'faint';
  const { corners, across, side } = BORDERS[isFocused ? 'focused' : 'other'];
  return (
    <Canvas {...box}>
      {({ width, height }) => {
        const inner = { width: Math.max(2, width - 4), height: Math.max(0, height - 2) };
        const { lines, badge = [], position, shown } = content(inner);
        const spaced = (line: Line) => (line.length > 0 ? [span(' '), ...truncate(line, width - 6), span(' ')] : []);
        const edge = (left: string, start: Line, end: Line, right: string) => [
          span(left + across, tone),
          ...spread(spaced(start), spaced(end), width - 4, span(across, tone)),
          span(across + right, tone),
        ];
        const first = Math.min(Math.floor((shown?.from ?? 0) * inner.height), inner.height - 1);
        const last = Math.max(first, Math.ceil((shown?.to ?? 0) * inner.height) - 1);
        const isThumb = (row: number) =>
          shown !== undefined && shown.to - shown.from < 1 && row >= first && row <= last;
        return [
          edge(corners[0], title, badge, corners[1]),
          ...Array.from({ length: inner.height }, (_, row) => [
            span(`${side} `, tone),
            ...fit(lines[row] ?? [], inner.width),
            span(` ${isThumb(row) ? THUMB : side}`, tone),
          ]),
          edge(corners[2], [], position ? [span(position, 'faint')] : [], corners[3]),
        ];
      }}
    </Canvas>
  );
}
