import { commandsPage } from './commands.js';
import { errorsPage } from './errors.js';
import { limitsPage } from './limits.js';
import { settingsPage } from './settings.js';

/** Each gives the blocks of one Markdown page. */
export const PAGES = { commands: commandsPage, settings: settingsPage, errors: errorsPage, limits: limitsPage };
