test_a_workspaces_members_come_from_their_folders_however_deep_they_are_needed[False]:
- 'error: a pyproject.toml under `pip` takes labtool from TMP/libs/tool, but this manifest would take it from PyPI | fix: add `labtool @ TMP/libs/tool` to `pip`; or, if you mean the one on PyPI, add `from_pypi: [labtool]`'
test_a_workspaces_members_come_from_their_folders_however_deep_they_are_needed[True]:
- 'error: a pyproject.toml under `pip` takes labtool from TMP/libs/tool, but this manifest would take it from PyPI | fix: add `labtool @ TMP/libs/tool` to `pip`; or, if you mean the one on PyPI, add `from_pypi: [labtool]`'
test_add_takes_such_a_name_unless_a_file_has_it_and_writes_a_packages_real_name:
- 'error: packages.txt is a file, and not a package | fix: name it under `requirements` in the manifest'
- 'error: `six>=1.0.*` has versions that pip and uv refuse: `*` cannot follow `>=` | fix: write them as in ''numpy>=1.20,<2'' or ''numpy==1.26.*'''
