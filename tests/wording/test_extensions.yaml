test_one_that_shows_only_while_installing_is_added_to_the_lock_unless_that_is_forbidden:
- 'error: fast has to be built against the framework, and the lock does not say so | fix: run `envforge create` without --locked, which adds that and a compiler to the lock'
