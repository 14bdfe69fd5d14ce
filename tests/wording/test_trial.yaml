test_code_that_is_not_there_is_an_error:
- 'error: envforge.yaml names trian.py under `code`, which does not exist | fix: correct the path, which starts at the manifest''s folder, or take it out'
test_without_a_terminal_one_message_names_every_flag:
- 'error: to set this project up, envforge needs your consent to change these pinned versions: | fix: if you agree, run the command again with --relax --allow-build'
