test_import_overwrites_nothing_and_says_what_cannot_work:
- 'error: TMP/empty names no package that envforge can import | fix: give a project''s folder, one of its dependency files, or lines of `conda install` and `pip install`'
