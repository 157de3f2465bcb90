import { onTestFinished } from 'vitest';
import { call } from '../../src/gateway/call-tool.ts';
import { Gateway } from '../../src/gateway/gateway.ts';
import { addSource } from '../../src/gateway/manage/sources.ts';
import { DiskWorkspace } from '../../src/workspace/disk.ts';
import { workspace } from './cli.ts';

/** A gateway in this process, over a folder of its own, for tools and skills that are declared in files. */
export async function localGateway(env = {}) {
  const w = workspace(env);
  const gateway = await Gateway.open(new DiskWorkspace(w.dir), { env: w.env });
  onTestFinished(() => gateway.close());

  /** Writes `content` to a file, and adds it as the source that the file's name gives. */
  function add(file, content, kind = 'declared') {
    w.write(file, content);
    return addSource(gateway, file.replace(/\..*/, ''), { kind, paths: [file] });
  }

  const attempt = (name, args = {}, options = {}) => call(gateway.scoped(), name, args, options);

  /** The value of a call that must succeed. */
  async function result(name, args = {}, options = {}) {
    const { error, output } = await attempt(name, args, options);
    if (error) throw new Error(`${error.code}: ${error.message}`);
    return output.value;
  }

  return { ...w, gateway, add, attempt, result };
}

/** A tool named `t` for a tools file, whose arguments take any value. */
export const toolWith = (route, names = [], rest = {}) => ({
  name: 't',
  description: 'A tool',
  input_schema: { type: 'object', properties: Object.fromEntries(names.map((name) => [name, {}])) },
  route,
  policy: { retry_times: 0 },
  ...rest,
});

/** The message and hint of the error that a promise must fail with. */
export const refusal = (promise) =>
  promise.then(
    () => 'It was accepted.',
    (error) => `${error.code}: ${error.message} ${error.details?.hint}`,
  );
