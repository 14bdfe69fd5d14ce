test_a_lock_and_a_mirror_are_pruned_after_a_dry_run_that_names_the_users:
- 'error: envforge.yaml has no current lock | fix: run `envforge lock` first; for other machines, give it their host files, or --gpu and --driver'
test_hosts_come_from_a_folder_or_from_several_files:
- 'error: the folder user has no host file | fix: run `envforge probe > NAME.yaml` on each machine, and put the files there'
test_one_stack_of_a_shared_store_is_freed_once_nobody_uses_it:
- 'error: nothing was freed, since it is not known what these use: dead | fix: run this as a user who may read them, or add --force to go on without them'
test_packages_are_found_here_and_in_results:
- 'error: there is no environment `dmeo` in TMP/home | fix: did you mean `demo`?'
- 'error: `six 1.0` is not a package with versions | fix: write it as in "requests<2.31", with the quotes'
