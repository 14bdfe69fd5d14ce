test_a_dry_run_and_a_mirror_are_named_when_they_are_in_the_way:
- 'error: cannot use envforge.lock with --dry-run: it does not exist | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --dry-run'
- 'error: the mirror TMP/mirror lacks `absent`, which the manifest asks for: | fix: correct its name; or have it added to the mirror, or add `--mirror none` to ask PyPI'
