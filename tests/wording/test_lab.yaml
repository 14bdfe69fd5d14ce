test_a_damaged_or_incomplete_bundle_names_the_file:
- 'error: demo.lock exists, and is not a bundle | fix: give another path'
