test_run_passes_arguments_and_status_through:
- 'error: there is no environment `deno` in TMP/home | fix: did you mean `demo`?'
test_the_job_script_finds_a_home_that_only_the_config_file_names:
- 'error: there is no setting `hom` | fix: did you mean `home`?'
