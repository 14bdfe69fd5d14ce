test_a_new_dependency_makes_the_lock_out_of_date[-e .-dependencies = ["words"]]:
- 'error: cannot use envforge.lock with --locked: the dependencies of a folder under `pip` have changed since it was written | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
? test_a_new_dependency_makes_the_lock_out_of_date[-e .-dynamic = ["dependencies"]\n[tool.setuptools.dynamic]\ndependencies = {file = "requirements.txt"}]
: - 'error: cannot use envforge.lock with --locked: the dependencies of a folder under `pip` have changed since it was written | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
test_a_new_dependency_makes_the_lock_out_of_date[.-dependencies = ["words"]]:
- 'error: cannot use envforge.lock with --locked: the dependencies of a folder under `pip` have changed since it was written | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
? test_a_new_dependency_makes_the_lock_out_of_date[.-dynamic = ["dependencies"]\n[tool.setuptools.dynamic]\ndependencies = {file = "requirements.txt"}]
: - 'error: cannot use envforge.lock with --locked: the dependencies of a folder under `pip` have changed since it was written | fix: run `envforge lock` here, or elsewhere with this machine''s host file; or leave out --locked'
