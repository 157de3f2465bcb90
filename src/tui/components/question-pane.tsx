import type { ReactNode } from 'react';
import { span } from '../screen/line.ts';
import { wrap } from '../screen/wrap.ts';
import type { Question } from '../state.ts';
import { Pane } from './pane.tsx';

const MOST_ROWS = 6;

export function QuestionPane({ question, width }: { question: Question; width: number }): ReactNode {
  const rows = wrap(question.text, width - 4, MOST_ROWS + 1).map((row, at) => [
    span(at < MOST_ROWS ? row : '…', at === 0 ? 'strong' : 'plain'),
  ]);
  const choices = question.choices.flatMap(({ key, label }) => [span(`[${key}]`, 'title'), span(` ${label}   `)]);
  const lines = [...rows, choices];
  return (
    <Pane title={[span(question.title, 'caution')]} isFocused height={lines.length + 2} flexShrink={0}>
      {() => ({ lines })}
    </Pane>
  );
}
