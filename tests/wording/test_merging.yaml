test_a_conflict_that_cannot_be_resolved_is_called_that:
- 'error: envforge.lock has a merge conflict, and its two sides cannot be read | fix: take one side with `git checkout --theirs envforge.lock`, and run `envforge lock`'
- 'error: envforge.yaml:5: this file has a merge conflict | fix: keep the lines that you want from both sides, and remove the three lines of markers'
'test_a_layout_that_cannot_be_edited_is_called_that[constraints: &p [six, words]\npip: *p\n]':
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: take words out of `pip` by hand, and run `envforge create`'
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: put greeting under `pip` by hand'
'test_a_layout_that_cannot_be_edited_is_called_that[pip: !!seq [six, words]\n]':
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: take words out of `pip` by hand, and run `envforge create`'
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: put greeting under `pip` by hand'
'test_a_layout_that_cannot_be_edited_is_called_that[pip: &p\n  - six\n  - words\nconstraints: *p\n]':
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: take words out of `pip` by hand, and run `envforge create`'
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: put greeting under `pip` by hand'
test_a_layout_that_cannot_be_edited_is_called_that[pip:\n  - six\n  - >-\n    words\n]:
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: take words out of `pip` by hand, and run `envforge create`'
- 'error: TMP/envforge.yaml is formatted in a way that envforge cannot edit safely | fix: put greeting under `pip` by hand'
test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides[command0-diff3]:
- 'error: cannot use envforge.lock with --locked: it has a merge conflict | fix: run `envforge lock`, which resolves it and keeps the versions of both sides'
test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides[command0-merge]:
- 'error: cannot use envforge.lock with --locked: it has a merge conflict | fix: run `envforge lock`, which resolves it and keeps the versions of both sides'
test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides[command1-diff3]:
- 'error: cannot use envforge.lock with --locked: it has a merge conflict | fix: run `envforge lock`, which resolves it and keeps the versions of both sides'
test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides[command1-merge]:
- 'error: cannot use envforge.lock with --locked: it has a merge conflict | fix: run `envforge lock`, which resolves it and keeps the versions of both sides'
test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides[command2-diff3]:
- 'error: cannot use envforge.lock with --locked: it has a merge conflict | fix: run `envforge lock`, which resolves it and keeps the versions of both sides'
test_a_merge_conflict_in_the_lock_keeps_the_versions_of_both_sides[command2-merge]:
- 'error: cannot use envforge.lock with --locked: it has a merge conflict | fix: run `envforge lock`, which resolves it and keeps the versions of both sides'
