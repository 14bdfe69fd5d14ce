# Source this file from tcsh. `deactivate` undoes it.

if ( `alias deactivate | wc -c` > 0 ) then
  deactivate
endif

# csh's eval would join lines and expand `!`, so the commands go through a file.
set _envforge_root = @ROOT@
set _envforge_file = "`mktemp`"
"$_envforge_root:q/.envforge/launcher" csh < /dev/null >! "$_envforge_file:q"
if ( $status == 0 ) then
  source "$_envforge_file:q"
  \rm -f "$_envforge_file:q"
  unset _envforge_root _envforge_file
  if ( $?prompt ) then
    set _envforge_prompt = "$prompt:q"
    set prompt = "(@NAME@) $prompt:q"
    alias _envforge_unprompt 'set prompt = "$_envforge_prompt:q"'
  else
    alias _envforge_unprompt true
  endif
  alias deactivate '_envforge_undo; _envforge_unprompt; unset _envforge_*; unalias _envforge_* deactivate; rehash'
  rehash
else
  \rm -f "$_envforge_file:q"
  unset _envforge_root _envforge_file
  sh -c 'echo "envforge: cannot activate @NAME@; run: envforge verify @NAME@ --repair" >&2; exit 1'
endif
