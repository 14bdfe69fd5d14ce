test_a_bad_manifest_touches_nothing:
- 'error: TMP/demo.yaml:2: unknown key `cudn` | fix: did you mean `cuda`?'
test_a_lack_of_space_is_noticed_before_any_download:
- 'error: about SIZE of disk space is needed at TMP/home, and only SIZE is free | fix: free some space (`envforge gc` may help), or set ENVFORGE_HOME to a larger disk'
test_locked_refuses_a_missing_or_stale_lock:
- 'error: cannot use TMP/demo.lock with --locked: it does not exist | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
- 'error: cannot use TMP/demo.lock with --locked: the manifest has changed since it was written | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
