test_it_runs_in_the_environment_draws_and_passes_the_status_on:
- 'error: say what to watch: a command, or a running process | fix: write `envforge watch [NAME] -- python train.py`, or `envforge watch --pid PID [--duration SECONDS]`'
