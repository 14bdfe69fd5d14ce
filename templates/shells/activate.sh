# shellcheck shell=bash
# Source this file from sh, bash or zsh. `deactivate` undoes it.
# The variables come from .envforge/launch, so they are those of `envforge run` and bin/python.

case $(command -v deactivate) in
  deactivate) deactivate ;;
esac

_envforge_root=@ROOT@
# In a home that has been moved or copied, that is still the old place. The launcher beside this file says so.
if [ -n "${BASH_VERSION-}${ZSH_VERSION-}" ]; then
  # shellcheck disable=SC3028
  _envforge_here=$(dirname -- "${BASH_SOURCE:-$0}")
  # shellcheck disable=SC3013
  for _envforge_here in "$_envforge_here" "$_envforge_here/.."; do
    if [ -d "$_envforge_here/.envforge" ] && ! [ "$_envforge_here" -ef "$_envforge_root" ]; then _envforge_root=$_envforge_here; fi
  done
  unset _envforge_here
fi
_envforge_hold=
_envforge_launch() {
  if [ -z "${BASH_VERSION-}${ZSH_VERSION-}" ]; then
    _envforge_script=$("$_envforge_root/.envforge/launcher" sh </dev/null)
    return
  fi
  # The shell keeps this file open, and with it a lock that keeps `envforge gc` from the generation.
  # shellcheck disable=SC2016
  eval 'exec {_envforge_hold}<"$_envforge_root/.envforge/in-use"' &&
    _envforge_script=$("$_envforge_root/.envforge/launcher" sh <&"$_envforge_hold")
}

if _envforge_launch && [ -n "$_envforge_script" ]; then
  eval "$_envforge_script"
  if [ -n "${PS1+set}" ]; then
    _envforge_prompt=$PS1
    PS1="(@NAME@) $PS1"
  fi
  hash -r 2>/dev/null || true

  deactivate() {
    eval "${_envforge_undo-}"
    if [ -n "${_envforge_prompt+set}" ]; then PS1=$_envforge_prompt; fi
    if [ -n "${_envforge_hold-}" ]; then eval 'exec {_envforge_hold}<&-'; fi
    unset _envforge_undo _envforge_prompt _envforge_hold
    unset -f deactivate
    hash -r 2>/dev/null || true
  }
  unset _envforge_root _envforge_script
  unset -f _envforge_launch
else
  unset _envforge_root _envforge_script _envforge_hold
  unset -f _envforge_launch
  echo "envforge: cannot activate @NAME@; run: envforge verify @NAME@ --repair" >&2
  false
fi
