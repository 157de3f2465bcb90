// Words of software at large. None belongs to one API: a workspace's own words go in a tool's `keywords`.

/** What a query or a tool sets out to do. */
export type IntentAction = 'get' | 'list' | 'create' | 'update' | 'delete';

/** Verbs that mean the same as an action. */
const VERBS: Record<IntentAction, string> = {
  get: 'fetch read retrieve show view inspect describe lookup 获取 查看 查询 读取 取得',
  list: 'enumerate browse show 列出 列表 一覧',
  create: 'add new make insert register 创建 新增 添加 新建 作成 追加',
  update: 'edit modify change patch set replace alter 更新 修改 编辑 変更',
  delete: 'remove destroy erase drop purge clear 删除 移除 削除',
};

/** Verbs that are one kind of an action. A tool may go by the action's name instead. */
const NARROWER: Record<IntentAction, string> = {
  get: 'see check display download look details info information compare count',
  list: 'see find search display get fetch view',
  create: `open post send submit write start upload invite schedule generate publish leave give put place attach assign
    grant save`,
  update: `rename close reopen move mark assign adjust configure enable disable archive complete resolve toggle increase
    decrease resize reschedule turn activate deactivate suspend unarchive reassign scale`,
  delete: 'cancel revoke discard wipe kick uninstall unassign detach trash rid forget undo',
};

/** Words that can stand for each other. */
const ALIKE = `search find query lookup 搜索 查找 查询 検索, run execute trigger start launch invoke dispatch,
  stop cancel abort terminate halt kill, restart reboot, retry rerun redo, copy duplicate clone, enable activate,
  disable deactivate suspend, verify validate check, calculate compute, save store write, send post, ask request,
  restore recover undelete, compare diff difference, approve accept, reject decline deny dismiss, block ban,
  subscribe watch follow, unsubscribe unwatch unfollow, import migrate, move transfer, convert transform, buy purchase,
  login signin authenticate, logout signout, comment reply, latest newest recent last, folder directory,
  image picture photo, user person people someone member, email mail message, permission access privilege, error failure,
  issue bug ticket, statistics metrics, limit quota, label tag, price cost, status state, meeting appointment event,
  link relation association, history changelog activity list, server instance machine, invoice bill, website site,
  watcher follower subscriber, unused stale dangling orphaned prune, contents items children entries,
  version revision, usage stats consumption, done complete finish, output logs, dependency blocker blocked prerequisite,
  file document, share collaborator collaboration invite, money balance funds, discount coupon voucher promotion,
  download pull fetch, cleanup clean prune, overdue unpaid outstanding, sign signature, owner assignee, deadline due`;

/** Short forms and spellings, which are nearly the word itself. */
const SHORT_FORMS = `repository repo, organization organisation org, configuration config settings,
  information info details, application app, authentication auth, database db, document doc, environment env,
  message msg, variable var, administrator admin, specification spec, reference ref, identifier id, directory dir,
  password passwd, image img, statistics stats, parameter param, package pkg, webhook hook, pull pr, license licence`;

/** How people and APIs name the caller. */
export const SELF = {
  words: ['i', 'me', 'my', 'mine', 'myself'],
  names: ['authenticated', 'current', 'me', 'self', 'whoami'],
};

export interface RelatedWord {
  word: string;
  /** How much it counts, beside 1 for the word itself. */
  likeness: number;
}

const wordsIn = (text: string) => text.trim().split(/\s+/);
const ACTIONS = (Object.keys(VERBS) as IntentAction[]).map((action) => ({
  action,
  same: [action, ...wordsIn(VERBS[action])],
  narrower: wordsIn(NARROWER[action]),
}));
const GROUPS = [
  ...SHORT_FORMS.split(',').map((group) => ({ words: wordsIn(group), likeness: 0.9 })),
  ...ACTIONS.map(({ same }) => ({ words: same, likeness: 0.7 })),
  ...ALIKE.split(',').map((group) => ({ words: wordsIn(group), likeness: 0.6 })),
];
const NARROWER_LIKENESS = 0.5;

export const isPlainVerb = (word: string): boolean => ACTIONS.some(({ same }) => same.includes(word));

export const actionsOf = (verb: string): IntentAction[] =>
  ACTIONS.filter(({ same, narrower }) => same.includes(verb) || narrower.includes(verb)).map(({ action }) => action);

/** The likest first. */
export function relativesOf(word: string): RelatedWord[] {
  const forms = [word, word.replace(/s$/, ''), word.replace(/ies$/, 'y')];
  const alike = GROUPS.filter(({ words }) => forms.some((form) => words.includes(form)));
  return [
    ...alike.flatMap(({ words, likeness }) => words.map((other) => ({ word: other, likeness }))),
    ...actionsOf(word).map((action) => ({ word: action, likeness: NARROWER_LIKENESS })),
  ];
}
