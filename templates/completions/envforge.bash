# shellcheck shell=bash
_envforge() {
  mapfile -t COMPREPLY < <(envforge completions bash -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
}
complete -o default -F _envforge envforge
