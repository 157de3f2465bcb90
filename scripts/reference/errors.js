import { ERRORS } from '../../src/core/errors.ts';
import { statusFor } from '../../src/serve/http/errors.ts';
import { code, table } from './markdown.js';

const EXIT_CODES = [
  [0, 'Done. A search that finds nothing is done too.'],
  [1, 'A tool or source failed.'],
  [2, 'The command line, arguments or a file are wrong, or the tool is unknown or hidden.'],
  [3, 'A check failed.'],
  [4, 'A rule refused the call.'],
  [130, 'Interrupted.'],
];

export const errorsPage = () => [
  '# Errors and exit codes',
  'With `--json`, a failure prints `{"ok": false, "error": {"code", "message", "hint"}}` on stdout. The hint names the fix.\nThe HTTP API gives the same object. `TOOLFOLD_DEBUG=1` adds a stack trace on stderr.',
  table(['Exit code', 'Meaning'], EXIT_CODES),
  table(
    ['Error code', 'Exit code', 'HTTP API status', 'Meaning'],
    Object.entries(ERRORS).map(([name, { exitCode, help }]) => [code(name), exitCode, statusFor(name), help]),
  ),
];
