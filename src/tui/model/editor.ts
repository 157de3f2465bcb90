import { clustersOf } from '../screen/cells.ts';
import type { Key } from '../screen/keypress.ts';

/** One line of text being typed, as the parts on each side of the cursor. */
export interface Editor {
  before: string;
  after: string;
}

export const editorOf = (text = ''): Editor => ({ before: text, after: '' });
export const textOf = ({ before, after }: Editor): string => before + after;

/** More than the longest character. */
const NEAR = 64;
const lastCharacter = ({ before }: Editor) => clustersOf(before.slice(-NEAR)).at(-1)?.length ?? 0;
const nextCharacter = ({ after }: Editor) => clustersOf(after.slice(0, NEAR))[0]?.length ?? 0;
const lastWord = ({ before }: Editor) => before.length - (before.trimEnd().lastIndexOf(' ') + 1);
const nextWord = ({ after }: Editor) => /^\s*\S*/.exec(after)?.[0].length ?? 0;

function move(editor: Editor, by: number): Editor {
  const [text, at] = [textOf(editor), editor.before.length + by];
  return { before: text.slice(0, at), after: text.slice(at) };
}

const erase = (editor: Editor, back: number): Editor => ({ ...editor, before: move(editor, -back).before });
const toStart = (editor: Editor) => move(editor, -editor.before.length);
const toEnd = (editor: Editor) => editorOf(textOf(editor));

/** The keys of readline. */
const EDITS = new Map<string, (editor: Editor) => Editor>([
  ['left', (editor) => move(editor, -lastCharacter(editor))],
  ['right', (editor) => move(editor, nextCharacter(editor))],
  ['ctrl+left', (editor) => move(editor, -lastWord(editor))],
  ['ctrl+right', (editor) => move(editor, nextWord(editor))],
  ['home', toStart],
  ['ctrl+a', toStart],
  ['end', toEnd],
  ['ctrl+e', toEnd],
  ['backspace', (editor) => erase(editor, lastCharacter(editor))],
  ['ctrl+w', (editor) => erase(editor, lastWord(editor))],
  ['ctrl+u', (editor) => ({ ...editor, before: '' })],
  ['ctrl+k', (editor) => ({ ...editor, after: '' })],
  ['delete', (editor) => ({ ...editor, after: editor.after.slice(nextCharacter(editor)) })],
]);

export function edited(editor: Editor, { name, text }: Key): Editor {
  if (text !== undefined) return { ...editor, before: editor.before + text };
  return EDITS.get(name)?.(editor) ?? editor;
}
