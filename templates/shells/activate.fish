# Source this file from fish. `deactivate` undoes it.

functions -q deactivate; and deactivate

set -l _envforge_root @ROOT@
# In a home that has been moved or copied, that is still the old place. The launcher beside this file says so.
set -l _envforge_here (dirname -- (realpath -- (status filename)))
test -d $_envforge_here/.envforge; and set _envforge_root $_envforge_here
$_envforge_root/.envforge/launcher fish </dev/null | source
if test $pipestatus[1] -ne 0
    echo "envforge: cannot activate @NAME@; run: envforge verify @NAME@ --repair" >&2
    return 1
end

if status is-interactive; and functions -q fish_prompt
    functions -c fish_prompt _envforge_prompt
    function fish_prompt
        # The old prompt goes first, since it may show the last status.
        set -l prompt (_envforge_prompt | string collect)
        printf '(@NAME@) %s' $prompt
    end
end

function deactivate
    eval $_envforge_undo
    set -eg _envforge_undo
    if functions -q _envforge_prompt
        functions -e fish_prompt
        functions -c _envforge_prompt fish_prompt
    end
    functions -e _envforge_prompt deactivate
end
