/** What a query or a tool sets out to do. */
export type Action = 'read' | 'list' | 'create' | 'update' | 'delete';

const wordsIn = (line: string) => line.trim().split(' ');

/** Verbs that mean the same. */
const VERBS: Record<Action, string> = {
  read: 'get fetch read retrieve show view inspect describe lookup 获取 查看 查询 读取 取得',
  list: 'list enumerate browse 列出 列表 一覧',
  create: 'create add new make insert register 创建 新增 添加 新建 作成 追加',
  update: 'update edit modify change patch set replace alter 更新 修改 编辑 変更',
  delete: 'delete remove destroy erase drop purge clear 删除 移除 削除',
};

/** Verbs that are a kind of an action, and that few tools are named by. */
const NARROWER: Record<Action, string> = {
  read: 'see check display download look open',
  list: 'show see find search display',
  create: 'open post send submit write start upload invite schedule generate publish leave give put',
  update:
    'rename close reopen move mark assign adjust configure enable disable archive complete resolve toggle increase',
  delete: 'cancel revoke discard wipe kick uninstall unassign detach trash rid',
};

/** Words of software at large that stand for each other. None belongs to one API. */
const ALIKE = `
  search find query lookup 搜索 查找 查询 検索
  run execute trigger start launch invoke dispatch
  stop cancel abort terminate halt kill
  restart reboot
  retry rerun redo
  copy duplicate clone
  enable activate
  disable deactivate suspend
  verify validate check
  calculate compute
  save store write
  send post
  restore recover undelete
  login signin authenticate
  logout signout
  folder directory dir
  image picture photo img
  user person people member
  email mail
  permission access privilege
  error failure
  statistics stats metrics`;

/** Short forms, which are as good as the word. */
const SHORT_FORMS = `
  repository repo
  organization organisation org
  configuration config settings
  information info details
  application app
  authentication auth
  database db
  document doc
  environment env
  message msg
  variable var
  administrator admin
  specification spec
  reference ref
  identifier id
  password passwd pwd`;

/** How APIs name the caller. */
export const SELF = {
  words: new Set(['i', 'me', 'my', 'mine', 'myself']),
  names: wordsIn('authenticated current me self whoami'),
};

export interface Relative {
  word: string;
  /** How much it counts, beside 1 for the word itself. */
  likeness: number;
}

const GROUPS = [
  ...Object.values(VERBS).map((line) => ({ words: wordsIn(line), likeness: 0.7 })),
  ...ALIKE.trim()
    .split('\n')
    .map((line) => ({ words: wordsIn(line), likeness: 0.6 })),
  ...SHORT_FORMS.trim()
    .split('\n')
    .map((line) => ({ words: wordsIn(line), likeness: 0.9 })),
];
const NARROWER_LIKENESS = 0.5;
const ACTIONS = Object.keys(VERBS) as Action[];

/** `repositories` and `repos` are looked up as `repository` and `repo`. */
const formsOf = (word: string) => [word, word.replace(/s$/, ''), word.replace(/ies$/, 'y')];
const holds = (words: string[], word: string) => formsOf(word).some((form) => words.includes(form));

export const actionsOf = (word: string): Action[] =>
  ACTIONS.filter((action) => holds(wordsIn(`${VERBS[action]} ${NARROWER[action]}`), word));

export function relativesOf(word: string): Relative[] {
  const alike = GROUPS.filter(({ words }) => holds(words, word));
  const broader = ACTIONS.filter((action) => holds(wordsIn(NARROWER[action]), word));
  return [
    ...alike.flatMap(({ words, likeness }) => words.map((other) => ({ word: other, likeness }))),
    ...broader.map((action) => ({ word: wordsIn(VERBS[action])[0] ?? '', likeness: NARROWER_LIKENESS })),
  ];
}
