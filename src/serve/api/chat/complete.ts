import { answererOf } from '../../../agent/ask.ts';
import { converse } from '../../../agent/loop.ts';
import { modelOf } from '../../../agent/model.ts';
import { inRun } from '../../../agent/run.ts';
import { asToolfoldError } from '../../../core/errors.ts';
import type { ScopedGateway } from '../../../gateway/scoped-gateway.ts';
import { viewOf } from '../../../gateway/view.ts';
import { Refusal } from '../../http/errors.ts';
import type { HttpExchange } from '../../http/route.ts';
import { callOptionsOf } from '../call-routes.ts';
import { keepSteps, withKeptSteps } from './history.ts';
import { type ChatRequest, chatPrompt } from './request.ts';
import { ChatResponse } from './response.ts';

/** What a provider says of the request itself, which the caller can act on. */
const PASSED_ON = [400, 413, 422, 429];

async function completeIn(scoped: ScopedGateway, exchange: HttpExchange, request: ChatRequest) {
  const { service, client, response, signal } = exchange;
  const model = modelOf(scoped, request.model);
  const prompt = chatPrompt(request, await viewOf(scoped));
  const theirs = new Set(request.tools?.map((tool) => tool.function.name));
  const chat = new ChatResponse(response, request);
  try {
    const messages = await withKeptSteps(scoped, prompt.messages);
    const outcome = await converse(
      model,
      { ...prompt, messages },
      {
        signal,
        answer(name, args) {
          // OpenAI's clients send a failed request again unless told not to, and this call may change something.
          if (!response.headersSent) response.setHeader('x-should-retry', 'false');
          // The run as it is now, so that a rule made since the chat began holds.
          return service.withScoped({ ...client, run: scoped.pin?.run }, (now) =>
            answererOf(now, callOptionsOf(exchange, {}))(name, args),
          );
        },
        isHandedBack: (name) => theirs.has(name),
        onText: (piece) => chat.text(piece),
      },
    );
    if (outcome.handedBack.length > 0) await keepSteps(scoped, prompt.messages, outcome.messages, outcome.handedBack);
    return chat.finish(outcome);
  } catch (thrown) {
    const error = asToolfoldError(thrown);
    if (response.headersSent) return chat.fail(scoped.runtime.secrets.maskDeep(error.toJSON()));
    const { status = 0 } = error.details;
    throw PASSED_ON.includes(status) ? new Refusal(status, error.code, error.message, error.details) : error;
  }
}

/** One request is one run, unless it names the run that it is part of. */
export function complete(exchange: HttpExchange, request: ChatRequest): Promise<unknown> {
  const { service, client } = exchange;
  const work = (scoped: ScopedGateway) => completeIn(scoped, exchange, request);
  return client.run === undefined ? inRun(service.runs, service.scopeOf(client), {}, work) : exchange.withScoped(work);
}
