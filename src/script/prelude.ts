/**
 * Runs inside the sandbox before a script. It takes the two functions of the host, keeps them out of the script's
 * reach, and gives the functions that the host calls. An error is made where a call is, so that it has that line.
 */
export const PRELUDE = `(request, report) => {
  const { parse, stringify } = JSON;
  const toJson = (value) => stringify(value, (_, each) =>
    typeof each === 'bigint' ? String(each)
    : each instanceof Error ? { message: each.message, code: each.code }
    : each instanceof Map ? Object.fromEntries(each)
    : each instanceof Set ? [...each]
    : each) ?? 'null';
  const waiting = new Map();
  const ask = (kind) => (...args) => {
    const error = new Error();
    return new Promise((resolve, reject) => waiting.set(request(kind, toJson(args)), { resolve, reject, error }));
  };
  const call = ask('call');
  const log = (...parts) => report('log', parts.map((part) => (typeof part === 'string' ? part : toJson(part))).join(' '));
  Object.assign(globalThis, {
    tools: new Proxy({}, { get: (_, name) => (typeof name === 'string' && !['then', 'toJSON'].includes(name) ? (args, options) => call(name, args ?? {}, options) : undefined) }),
    search: ask('search'),
    detail: ask('detail'),
    console: { log, info: log, debug: log, warn: log, error: log },
  });
  const fail = (error) => report('failure', stringify(error instanceof Error
    ? { name: error.name, message: String(error.message), stack: error.stack, code: error.code }
    : { message: toJson(error) }));
  return {
    start: (script) => void script().then(toJson).then((json) => report('result', json), fail),
    answer(id, isError, json) {
      const { resolve, reject, error } = waiting.get(id);
      waiting.delete(id);
      isError ? reject(Object.assign(error, parse(json))) : resolve(parse(json));
    },
  };
}`;
