test_a_bundle_and_another_project_do_not_replace_each_other:
- 'error: the environment demo belongs to TMP/envforge.yaml, and not to this bundle | fix: to have both, run `envforge create` with `--name demo-2`, or give this project another `name`; to replace the other''s environment, run it with --take-over'
- 'error: the environment demo belongs to a bundle, and not to TMP/envforge.yaml | fix: to have both, run `envforge create` with `--name demo-2`, or give this project another `name`; to replace the other''s environment, run it with --take-over'
