test_a_moved_or_copied_home_is_noticed_and_repaired_in_place[cp -a]:
- 'error: demo was made in TMP/home/generations/demo/1, and has been moved or copied to TMP/another place/generations/demo/1 | fix: run `envforge verify demo --repair`, with ENVFORGE_HOME set to the new place'
- 'error: plain was made in TMP/home/generations/plain/1, and has been moved or copied to TMP/another place/generations/plain/1 | fix: run `envforge verify plain --repair`, with ENVFORGE_HOME set to the new place'
test_a_moved_or_copied_home_is_noticed_and_repaired_in_place[cp -r]:
- 'error: demo was made in TMP/home/generations/demo/1, and has been moved or copied to TMP/another place/generations/demo/1 | fix: run `envforge verify demo --repair`, with ENVFORGE_HOME set to the new place'
- 'error: plain was made in TMP/home/generations/plain/1, and has been moved or copied to TMP/another place/generations/plain/1 | fix: run `envforge verify plain --repair`, with ENVFORGE_HOME set to the new place'
test_a_moved_or_copied_home_is_noticed_and_repaired_in_place[mv]:
- 'error: demo was made in TMP/home/generations/demo/1, and has been moved or copied to TMP/another place/generations/demo/1 | fix: run `envforge verify demo --repair`, with ENVFORGE_HOME set to the new place'
- 'error: plain was made in TMP/home/generations/plain/1, and has been moved or copied to TMP/another place/generations/plain/1 | fix: run `envforge verify plain --repair`, with ENVFORGE_HOME set to the new place'
test_a_prefix_follows_its_moved_home_and_is_safe_from_a_copy:
- 'error: this home is a copy, and the files of demo in TMP/there belong to TMP/home | fix: run `envforge remove demo`, which leaves those files alone, and create it again'
- 'error: the Python of demo cannot start, because TMP/home/store/v1/python-3.X-HASH/files/bin/python is missing or damaged | fix: run `envforge verify demo --repair`'
test_one_ruined_environment_stops_no_command_on_another:
- 'error: TMP/home/generations/ruined/2/.envforge/manifest.yaml is damaged | fix: run `envforge create MANIFEST --name ruined` with the manifest that it was made from'
test_run_never_falls_through_to_the_systems_python[deleted-bin/python3]:
- 'error: the Python of demo cannot start, because TMP/home/generations/demo/1/bin/python3 is missing or damaged | fix: run `envforge verify demo --repair`'
test_run_never_falls_through_to_the_systems_python[deleted-bin/python]:
- 'error: the Python of demo cannot start, because TMP/home/generations/demo/1/bin/python is missing or damaged | fix: run `envforge verify demo --repair`'
test_run_never_falls_through_to_the_systems_python[deleted-pyvenv.cfg]:
- 'error: the Python of demo cannot start, because TMP/home/generations/demo/1/pyvenv.cfg is missing or damaged | fix: run `envforge verify demo --repair`'
test_run_never_falls_through_to_the_systems_python[empty-bin/python3]:
- 'error: the Python of demo cannot start, because TMP/home/generations/demo/1/bin/python is missing or damaged | fix: run `envforge verify demo --repair`'
test_run_never_falls_through_to_the_systems_python[empty-bin/python]:
- 'error: the Python of demo cannot start, because TMP/home/generations/demo/1/bin/python is missing or damaged | fix: run `envforge verify demo --repair`'
test_run_never_falls_through_to_the_systems_python[empty-pyvenv.cfg]:
- 'error: the Python of demo cannot start, because TMP/home/generations/demo/1/pyvenv.cfg is missing or damaged | fix: run `envforge verify demo --repair`'
test_run_refuses_another_pythons_programs_by_their_bare_names:
- 'error: demo has no python3.X, and TMP/other/python3.X belongs to another Python | fix: run `python` or `python -m pip`; if you mean that other program, give its full path. `envforge verify demo` looks for damage'
