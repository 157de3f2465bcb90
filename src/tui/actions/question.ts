import type { App } from '../app.ts';
import type { Question } from '../state.ts';

/** Gives the key of the choice, or nothing after Esc or once `signal` aborts. */
export function ask(app: App, asked: Omit<Question, 'answer'>, signal?: AbortSignal): Promise<string | undefined> {
  return new Promise((resolve) => {
    const question: Question = {
      ...asked,
      answer(key) {
        app.set({ questions: app.state.questions.filter((each) => each !== question) });
        resolve(key);
      },
    };
    signal?.addEventListener('abort', () => question.answer(undefined), { once: true });
    app.set({ questions: [...app.state.questions, question] });
  });
}
