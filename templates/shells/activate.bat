@echo off
rem Run this file from cmd.exe. `deactivate` undoes it.
rem The launcher writes the variables to a file, and ends with that file's number. A value that comes from
rem a file is never read as a command, whatever characters it has.
rem The loop runs once, and finds out whether an exclamation mark in a loop's variable would be expanded.
for %%X in (^^!) do if "%%X%%X"=="" (
  setlocal DisableDelayedExpansion
  set _ENVFORGE_MODE=delayed
) else (
  setlocal DisableDelayedExpansion
  set _ENVFORGE_MODE=plain
)
"%~dp0@UP@.envforge\launcher.exe" @ACTION@ %_ENVFORGE_MODE%
if not errorlevel 2 exit /b 1
set _ENVFORGE_NUMBER=%ERRORLEVEL%
rem The file is in UTF-8, and cmd.exe reads it in the console's code page.
for /f "tokens=2 delims=:." %%P in ('"%SystemRoot%\System32\chcp.com"') do set /a _ENVFORGE_PAGE=%%P
"%SystemRoot%\System32\chcp.com" 65001 >nul
for /f "usebackq delims=" %%L in ("%TEMP%\envforge-%_ENVFORGE_NUMBER%.txt") do (
  if defined _ENVFORGE_MODE endlocal & set "_ENVFORGE_PAGE=%_ENVFORGE_PAGE%" & set "_ENVFORGE_NUMBER=%_ENVFORGE_NUMBER%"
  set "%%L"
)
setlocal DisableDelayedExpansion
if defined _ENVFORGE_PAGE "%SystemRoot%\System32\chcp.com" %_ENVFORGE_PAGE% >nul
del "%TEMP%\envforge-%_ENVFORGE_NUMBER%.txt"
endlocal
set _ENVFORGE_PAGE=
set _ENVFORGE_NUMBER=
exit /b 0
