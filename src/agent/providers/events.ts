import type { OpenAI } from 'openai';
import { Stream } from 'openai/core/streaming';

/** The JSON of each server-sent event. The empty client keeps the SDK from logging a broken one to the terminal. */
export const eventsOf = <Event>(response: Response): AsyncIterable<Event> =>
  Stream.fromSSEResponse<Event>(response, new AbortController(), {} as OpenAI);
