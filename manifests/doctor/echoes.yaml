# What launchers, installers and shells say after something else has failed. If nothing explains the failure, these are
# listed as not recognised.
rules:
  - signs: ['ChildFailedError', 'failed \(exitcode: -?\d+\) local_rank', '^\S+\.py FAILED$', 'ProcessRaisedException|ProcessExitedException', 'exits with return code = ', 'Caught \w+ in (DataLoader worker process|replica|pin memory thread)', 'Command ''\[[^\n]{0,400}(returned non-zero exit status|died with)', 'Process group watchdog thread terminated with exception', 'we are taking the entire process down']
    source: PyTorch, torch/distributed/elastic
    sample: 'torch.distributed.elastic.multiprocessing.errors.ChildFailedError:'
    role: echo
  - signs: ['srun: error: \S+ tasks? [\d,-]+: (Exited with exit code|Terminated|Aborted)', 'slurmstepd\S*: error: \*\*\* (JOB|STEP) \S+ ON \S+ CANCELLED AT \S+ \*\*\*', 'Aborted \(core dumped\)', 'terminate called after throwing an instance of']
    source: Slurm; libstdc++
    sample: 'srun: error: g1: task 0: Exited with exit code 1'
    role: echo
  - signs: ['subprocess-exited-with-error|metadata-generation-failed|legacy-install-failure', 'Failed building editable for', 'Failed to build \S', 'Could not build wheels for', 'Command errored out with exit status', '^FAILED: \S+\.o', 'make(\[\d+\])?: \*\*\*', 'collect2: error: ld returned', 'dependency resolver does not currently take into account']
    source: pip; Ninja; GNU Make
    sample: 'error: subprocess-exited-with-error'
    role: echo
  - signs: ['Engine (core initialization|process) failed', 'EngineCore failed to start', 'Graph execution error', 'BackendCompilerFailed: backend=''\w+'' raised:', 'Failed to import [\w.]+ because of the following error', 'Failed to load the native TensorFlow runtime', 'Exception raised from \S+ at']
    source: vLLM, core_client.py; TensorFlow, error_interpolation.py
    sample: 'RuntimeError: Engine core initialization failed. See root cause above.'
    role: echo
