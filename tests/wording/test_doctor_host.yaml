test_the_report_names_nobody_and_keeps_no_secret:
- 'error: log exists, and is not an earlier report | fix: give --report another file'
