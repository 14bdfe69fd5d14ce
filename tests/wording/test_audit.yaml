test_what_cannot_be_audited_is_refused:
- 'error: ./nothing does not exist | fix: give an environment''s name, the folder of a venv or a conda environment, or a .whl file'
- 'error: TMP/user has no installed packages | fix: give the folder of a venv or a conda environment, which holds bin/python'
