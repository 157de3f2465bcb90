import { Box, type BoxProps, type DOMElement } from 'ink';
import { createContext, type ReactNode, useContext, useLayoutEffect, useRef } from 'react';
import { fit, type Line, type Size } from './line.ts';
import { paint } from './theme.ts';

type Draw = (size: Size) => readonly Line[];

/** The canvases that are mounted, each with the way to draw it. */
export type Canvases = Map<DOMElement, Draw>;

export const CanvasContext = createContext<Canvases>(new Map());

/**
 * A box that Ink lays out, and whose rows `children` gives once its size is known. Ink's own `Text` is drawn cell by
 * cell, which on a large terminal takes longer than a key may.
 */
export function Canvas({ children: draw, ...box }: BoxProps & { children: Draw }): ReactNode {
  const canvases = useContext(CanvasContext);
  const ref = useRef<DOMElement>(null);
  useLayoutEffect(() => {
    const node = ref.current;
    if (!node) return;
    canvases.set(node, draw);
    return () => void canvases.delete(node);
  });
  return <Box ref={ref} {...box} />;
}

function originOf(node: DOMElement | undefined): { x: number; y: number } {
  if (!node?.yogaNode) return { x: 0, y: 0 };
  const { x, y } = originOf(node.parentNode);
  return { x: x + node.yogaNode.getComputedLeft(), y: y + node.yogaNode.getComputedTop() };
}

/**
 * The screen's rows, as text for the terminal. Each canvas moves to its own column, so a terminal that disagrees
 * about the width of some emoji misplaces nothing beyond it.
 */
export function compose(canvases: Canvases, screen: Size, hasColor: boolean): string[] {
  const rows = Array.from({ length: screen.height }, () => '');
  const placed = Array.from(canvases, ([node, draw]) => ({ ...originOf(node), node, draw }));
  for (const { x, y, node, draw } of placed.sort((a, b) => a.x - b.x)) {
    const { width = 0, height = 0 } = node.yogaNode?.getComputedLayout() ?? {};
    if (width <= 0 || height <= 0) continue;
    const lines = draw({ width, height });
    for (let row = 0; row < height && y + row < screen.height; row++) {
      const spans = fit(lines[row] ?? [], width).map(({ text, tone }) => paint(text, tone, hasColor));
      rows[y + row] += `\x1b[${x + 1}G${spans.join('')}`;
    }
  }
  return rows;
}
