#compdef envforge
_envforge() {
  local -a found
  found=(${(f)"$(envforge completions zsh -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
  if (($#found)); then compadd -a found; else _files; fi
}
# From fpath this file is the function; sourced, it only defines it.
if [[ $funcstack[1] == _envforge ]]; then _envforge "$@"; else compdef _envforge envforge; fi
