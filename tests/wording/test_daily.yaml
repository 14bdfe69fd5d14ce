test_run_follows_the_manifest_from_any_folder_below_it:
- 'error: there is no environment `python` | fix: to run it in this project''s environment, put `--` first: `envforge run -- python a.py`; `envforge list` shows the names'
