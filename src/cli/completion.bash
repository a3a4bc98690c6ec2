# Completes pinna's commands and options in bash, and in zsh after bashcompinit.
_pinna() {
  local word=${COMP_WORDS[COMP_CWORD]} command=
  ((COMP_CWORD == 1)) || command=${COMP_WORDS[1]}
  [[ $word == -* || -z $command ]] || return
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$("${COMP_WORDS[0]}" --list-options "$command")" -- "$word"))
  [[ $word == -* ]] || while IFS= read -r file; do COMPREPLY+=("$file"); done < <(compgen -f -- "$word")
}
complete -o default -o filenames -F _pinna pinna
