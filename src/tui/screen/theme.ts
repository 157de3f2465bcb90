import { Chalk } from 'chalk';

/** The terminal's own 16 colours, so that the screen suits light and dark themes. */
const chalk = new Chalk({ level: 1 });

/** Each tone in colour, and without: weight and inverse still tell things apart under `NO_COLOR`. */
const TONES = {
  plain: [chalk, chalk],
  strong: [chalk.bold, chalk.bold],
  faint: [chalk.dim, chalk.dim],
  accent: [chalk.cyan, chalk],
  title: [chalk.bold.cyan, chalk.bold],
  brand: [chalk.bold.magenta, chalk.bold],
  good: [chalk.green, chalk],
  caution: [chalk.yellow, chalk],
  bad: [chalk.red, chalk.bold],
  lit: [chalk.bold.green.inverse, chalk.bold.inverse],
  selected: [chalk.cyan.inverse, chalk.inverse],
  cursor: [chalk.inverse, chalk.inverse],
} as const;

export type Tone = keyof typeof TONES;

export const paint = (text: string, tone: Tone, hasColor: boolean): string => TONES[tone][hasColor ? 0 : 1](text);
