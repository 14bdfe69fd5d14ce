test_a_stack_that_no_longer_fits_changes_least_and_rolls_back:
- 'error: demo has no earlier generation to roll back to | fix: `envforge info demo` lists its generations, and --to goes to any of them'
test_an_environment_on_another_file_system:
- 'error: the files of demo are gone from TMP/env | fix: mount that disk, or run `envforge remove demo`'
test_prefix_takes_only_an_empty_folder_and_gives_it_back:
- 'error: the prefix TMP/full exists and is not an empty folder | fix: give --prefix a new or empty folder; envforge never overwrites files that it did not make'
test_what_envforge_did_not_make_is_never_deleted:
- 'error: TMP/home/envs/own exists, and envforge did not make it | fix: move it away, or choose another name with --name'
