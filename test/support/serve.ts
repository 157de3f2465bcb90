import { createInterface } from 'node:readline';

/** Starts `serve --http` on a free port, until the test ends. */
export async function serveHttp(w, ...options) {
  const child = w.start('serve', '--http', '0', '--json', ...options);
  const log = [];
  child.stderr.on('data', (chunk) => log.push(String(chunk)));
  const { value: line } = await createInterface({ input: child.stdout })[Symbol.asyncIterator]().next();
  const { url, error } = JSON.parse(line ?? '{}');
  if (!url) throw new Error(`serve did not start: ${error?.message ?? log.join('')}`);

  /** `request('POST /v1/call', body)` gives the status, the headers and the fields of the JSON. */
  const as = (key) => async (target, body, headers) => {
    const [method, path] = target.split(' ');
    const response = await fetch(url + path, {
      method,
      headers: { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }), ...headers },
      body: typeof body === 'object' ? JSON.stringify(body) : body,
    });
    return { ...(await response.json()), status: response.status, headers: response.headers };
  };
  return { url, child, request: as(), as, stderr: () => log.join('') };
}
