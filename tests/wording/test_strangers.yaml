test_another_users_manifest_in_a_folder_above_is_not_followed[envforge.lock]:
- 'error: TMP/envforge.lock is in a folder above this one and belongs to another user, so envforge does not use it | fix: if you trust it, run this command in TMP, or name its environment; `envforge init` starts a project here'
- 'error: TMP/envforge.lock is in a folder above this one and belongs to another user, so envforge does not use it | fix: if you trust it, run this command in TMP, or name its environment; `envforge init` starts a project here'
- 'error: TMP/envforge.lock is in a folder above this one and belongs to another user, so envforge does not use it | fix: if you trust it, run this command in TMP, or name its environment; `envforge init` starts a project here'
test_another_users_manifest_in_a_folder_above_is_not_followed[envforge.yaml]:
- 'error: TMP/envforge.yaml is in a folder above this one and belongs to another user, so envforge does not use it | fix: if you trust it, run this command in TMP, or name its environment; `envforge init` starts a project here'
- 'error: TMP/envforge.yaml is in a folder above this one and belongs to another user, so envforge does not use it | fix: if you trust it, run this command in TMP, or name its environment; `envforge init` starts a project here'
- 'error: TMP/envforge.yaml is in a folder above this one and belongs to another user, so envforge does not use it | fix: if you trust it, run this command in TMP, or name its environment; `envforge init` starts a project here'
