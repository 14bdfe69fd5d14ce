test_a_manifest_follows_its_requirements_files_and_its_own_keys_win:
- 'error: TMP/demo.yaml:2: there is no file TMP/a.txt | fix: correct the path; it starts at the manifest''s folder'
