function __envforge_complete
    set -l typed (commandline -opc)
    set -e typed[1]
    set -l start (commandline -ct)
    set -l found (envforge completions fish -- $typed "$start" 2>/dev/null)
    set -q found[1]; and printf '%s\n' $found
end
complete -c envforge -n '__envforge_complete >/dev/null' -f -a '(__envforge_complete)'
