test_its_options_are_checked:
- 'error: the deep check has no part `memroy` | fix: did you mean `memory`?'
