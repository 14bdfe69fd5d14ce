# `envforge shell` points ZDOTDIR here, so that the environment goes in front of what ~/.zshrc adds.
_envforge_startup=$ZDOTDIR
ZDOTDIR=$_ENVFORGE_ZDOTDIR
unset _ENVFORGE_ZDOTDIR
if [[ -f $ZDOTDIR/.zshenv ]]; then . $ZDOTDIR/.zshenv; fi
_envforge_zdotdir=$ZDOTDIR
if [[ -o interactive ]]; then ZDOTDIR=$_envforge_startup; fi
