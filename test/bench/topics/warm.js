import { compare, table } from '../measure.js';
import { fromRoot, workspace } from '../workspaces.js';

export const title = 'Warm connections';

const EVERYTHING = fromRoot('node_modules/@modelcontextprotocol/server-everything/dist/index.js');

export async function run() {
  const rows = [];
  for (const options of [['--keep-alive'], []]) {
    const { run: toolfold, node } = workspace();
    await toolfold('add-mcp', 'everything', ...options, '--', process.execPath, EVERYTHING);
    try {
      const { ms, baselineMs, ratio } = await compare(
        () => toolfold('call', 'echo', 'message=hi'),
        () => node('-e', '0'),
      );
      rows.push([options.length > 0 ? 'With `--keep-alive`' : 'Starting the server each time', ms, baselineMs, ratio]);
    } finally {
      await toolfold('daemon', 'stop');
    }
  }
  table(['`call echo` on the `everything` server', 'ms', '`node -e 0` ms', 'Ratio'], rows);
}
