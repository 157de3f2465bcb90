import type { App } from '../app.ts';
import type { Key } from '../screen/keypress.ts';
import type { Mode, TuiState } from '../state.ts';

/** One record for a key. The handler, the footer and the help are all made from these. */
export interface KeyBinding {
  /** The names of the keys. */
  keys: string[];
  /** How the keys are shown. Default: the first of them. */
  shown?: string;
  modes: Mode[];
  when?(state: TuiState): boolean;
  /** Its line in the help. */
  help?: string;
  /** A word or two. The footer lists those that have one, in the table's order, as far as they fit. */
  footer?: string;
  /** Comes first in the footer, as it applies only now and then. */
  isUrgent?: boolean;
  /** Stays at the right of the footer however narrow the screen. */
  isPinned?: boolean;
  /** `index` says which of `keys` it was. */
  run(app: App, index: number, key: Key): unknown;
}

/** Stands for every key that no other record takes. */
export const ANY_OTHER = 'any';

export const shownKeys = ({ keys, shown }: KeyBinding): string => shown ?? keys[0] ?? '';
