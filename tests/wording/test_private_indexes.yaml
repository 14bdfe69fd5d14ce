test_a_build_tool_that_a_folder_binds_is_not_taken_from_pypi:
- 'error: a pyproject.toml under `pip` takes its build tool labtool from http://SERVER/simple, but this manifest would take it from PyPI | fix: add `{url: http://SERVER/simple, packages: [labtool]}` to `indexes`; or, if you mean the one on PyPI, add `from_pypi: [labtool]`'
test_a_colleague_who_lacks_the_authors_own_index_gets_no_stranger_for_its_package[1.0]:
- 'error: none of your indexes has the locked file of labtool 1.0. One has labtool 1.0, but that may be a different package with the same name | fix: if it came from a private index, add that to `indexes`; if this is the package that you mean, run `envforge update labtool`'
test_a_colleague_who_lacks_the_authors_own_index_gets_no_stranger_for_its_package[99.0]:
- 'error: none of your indexes has the locked file of labtool 1.0. One has labtool 99.0, but that may be a different package with the same name | fix: if it came from a private index, add that to `indexes`; if this is the package that you mean, run `envforge update labtool`'
test_a_folder_that_names_an_index_is_not_locked_without_it:
- 'error: a pyproject.toml under `pip` takes packages from http://SERVER/simple/, but this manifest would look for them on PyPI | fix: add that address to `indexes`; or, if PyPI has every package that you mean, add `from_pypi: [''*'']`'
