import { clientsPage } from './clients.js';
import { commandsPage } from './commands.js';
import { errorsPage } from './errors.js';
import { filesPage } from './files.js';
import { httpApiPage } from './http-api.js';
import { keysPage } from './keys.js';
import { limitsPage } from './limits.js';
import { settingsPage } from './settings.js';

/** Each gives the blocks of one Markdown page. */
export const PAGES = {
  commands: commandsPage,
  settings: settingsPage,
  errors: errorsPage,
  limits: limitsPage,
  files: filesPage,
  'http-api': httpApiPage,
  clients: clientsPage,
  keys: keysPage,
};
