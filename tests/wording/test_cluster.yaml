test_every_way_to_start_takes_the_stack_of_its_node[False]:
- 'error: ENVFORGE_STACK is `3`, and demo has 2 stacks | fix: unset it, or give a number that `envforge info demo` shows'
test_every_way_to_start_takes_the_stack_of_its_node[True]:
- 'error: ENVFORGE_STACK is `3`, and demo has 2 stacks | fix: unset it, or give a number that `envforge info demo` shows'
