test_a_broken_file_is_refused_with_its_line:
- 'error: pyproject.toml:2: this is not valid TOML: Error while parsing string: unescaped control characters other than TAB (U+0009) are explicitly prohibited | fix: correct that line'
test_a_folder_with_nothing_to_import:
- 'error: TMP/paper has no envforge.yaml, no file that lists its packages, and no Python code | fix: go to the project''s folder, or start one with `envforge init`'
test_extras_and_groups_are_added_only_when_asked_for:
- 'error: the project has no extra or group `plot` | fix: did you mean `plots`?'
