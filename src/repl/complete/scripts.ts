/**
 * Each script hands the line up to the cursor to `toolfold completion --line`, and gets a word a line, with a tab
 * before its description. Words come from documents, so no script lets its shell expand one.
 */
export const SCRIPTS = {
  bash: `_toolfold() {
  local line=\${COMP_LINE:0:COMP_POINT} word rest
  # Bash breaks words at = and :, and replaces only the last part.
  local typed=\${line##*[[:space:]]}
  local kept=\${typed%"$2"}
  [[ $typed == *"$2" && $kept == *[=:] ]] || kept=
  COMPREPLY=()
  while IFS=$'\\t' read -r word rest; do
    printf -v rest %q "\${word#"$kept"}"
    [[ $word == *[=/.] ]] || rest+=' '
    COMPREPLY+=("$rest")
  done < <("$1" completion --line="$line" 2>/dev/null)
}
complete -o nospace -F _toolfold toolfold`,

  zsh: `#compdef toolfold
_toolfold() {
  local word description
  local -a whole unfinished
  "$words[1]" completion --line="\${words[1,CURRENT-1]} $QIPREFIX$PREFIX" 2>/dev/null |
    while IFS=$'\\t' read -r word description; do
      word=\${\${word//\\\\/\\\\\\\\}//:/\\\\:}
      if [[ $word == *[=/.] ]]; then
        unfinished+=("$word\${description:+:$description}")
      else
        whole+=("$word\${description:+:$description}")
      fi
    done
  _describe toolfold whole -- unfinished -S ''
}
if [[ $funcstack[1] == _toolfold ]]; then _toolfold "$@"; else compdef _toolfold toolfold; fi`,

  fish: `function __toolfold_complete
    toolfold completion --line=(commandline --current-process --cut-at-cursor | string collect) 2>/dev/null
end
complete --command toolfold --no-files --arguments '(__toolfold_complete)'`,
};
