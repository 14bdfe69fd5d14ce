test_relax_overrides_a_pin_in_the_projects_own_file:
- 'error: cannot use demo.lock with --locked: the manifest has changed since it was written | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
