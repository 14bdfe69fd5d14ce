ZDOTDIR=$_envforge_zdotdir
unset _envforge_startup _envforge_zdotdir
if [[ -f $ZDOTDIR/.zshrc ]]; then . $ZDOTDIR/.zshrc; fi
. @ROOT@/activate
