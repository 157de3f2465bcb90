import { execFileSync } from 'node:child_process';

const AUTHOR = ['user.name=test', 'user.email=test@example.com', 'commit.gpgsign=false'];
/** No sample hooks to copy, and no second process after each commit. */
const QUICK = ['init.templateDir=', 'maintenance.auto=false'];
const SETTINGS = [...AUTHOR, ...QUICK].flatMap((each) => ['-c', each]);

export const git = (dir, ...args) => execFileSync('git', [...SETTINGS, ...args], { cwd: dir, stdio: 'pipe' });

/** Commits all that is in a folder, which becomes a repository if it is none. */
export function commitAll(dir) {
  for (const args of [['init'], ['add', '.'], ['commit', '--allow-empty', '-m', 'Save']]) git(dir, ...args);
}
