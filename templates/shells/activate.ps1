# Run this file from PowerShell. `deactivate` undoes it.

if (Test-Path Function:deactivate) { deactivate }

& {
    $root = @ROOT@
    $commands = '' | & "$root/.envforge/launcher" pwsh
    if ($LASTEXITCODE -ne 0) { throw 'envforge: cannot activate @NAME@; run: envforge verify @NAME@ --repair' }
    Invoke-Expression ($commands -join "`n")
}

$global:_envforge_prompt = $function:prompt
function global:prompt { '(@NAME@) ' + (& $global:_envforge_prompt) }

function global:deactivate {
    if ($global:_envforge_undo) { Invoke-Expression $global:_envforge_undo }
    Set-Item Function:global:prompt $global:_envforge_prompt
    Remove-Variable -Scope Global _envforge_undo, _envforge_prompt
    Remove-Item Function:deactivate
}
