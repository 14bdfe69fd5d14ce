# The machine's own memory, disks and limits, and the faults that the kernel reports.
rules:
  - signs: ['\[WinError 1455\](…<dll>)?', 'paging file is too small for this operation', 'Couldn.t open shared (file mapping|event)…error code: <1455>', 'os error 1455']
    source: Windows
    sample: 'OSError: [WinError 1455] No room in the page file. Error loading "C:\v\torch\lib\shm.dll" or one of its dependencies.'
    causes: [{cause: host-resources, weight: 95, says: 'Windows has run out of memory and page file. Each loader worker loads all the CUDA libraries again', fix: 'lower `num_workers`, or enlarge the page file under Advanced system settings, Performance, Virtual memory'}]
  - signs: ['Error while (creating|attaching to) shared memory segment /dev/shm/nccl', 'failed to extend /dev/shm/nccl', 'Call to posix_fallocate failed(…No space left on device)?', 'Error while creating shared memory segment nccl-shm']
    source: NCCL
    sample: 'NCCL WARN Error while creating shared memory segment /dev/shm/nccl-a1b2 (size 9637888)'
    causes: [{cause: host-resources, weight: 92, says: 'NCCL has run out of shared memory', fix: '<shm>. `export NCCL_SHM_DISABLE=1` avoids shared memory'}]
  - signs:
      - 'DataLoader worker \(pid\S* [\d, ]+\) is killed by signal: Bus error'
      - 'Unexpected bus error encountered in worker'
      - 'insufficient shared memory \(shm\)'
      - 'workers are out of shared memory'
      - 'unable to (write to file|allocate shared memory\(shm\) for file|resize file) </torch_\w+>(…No space left on device)?'
      - 'No space left on device: ''/(dev/shm|psm_)'
      - '^…\bBus error(?: \(core dumped\)|$)'
      - 'Signal 7 \(SIGBUS\) received|(exit ?code|return ?code) ?[:=]? ?-7\b'
    source: PyTorch
    sample: 'RuntimeError: DataLoader worker (pid 81) is killed by signal: Bus error.'
    causes: [{cause: host-resources, weight: 90, says: 'Shared memory (/dev/shm) has run out. Loader workers pass their batches through it, and Docker gives it only 64 MB', fix: '<shm>. Or lower `num_workers`; 0 needs none'}]
  - signs: ['received 0 items of ancdata', 'Too many open files', 'unable to open shared memory object </torch_\w+> in read-write mode']
    source: PyTorch, torch/utils/data/dataloader.py; pytorch/pytorch#973
    sample: 'RuntimeError: received 0 items of ancdata'
    causes: [{cause: host-resources, weight: 90, says: 'The process has reached its limit of open files. Each tensor that a loader worker shares takes one', fix: 'run `ulimit -n 65535` first, or call `torch.multiprocessing.set_sharing_strategy("file_system")`. Copy the batches that you keep, or lower `num_workers`'}]
  - signs:
      - 'Detected \d+ oom.kill events?'
      - 'task \d+: Out Of Memory'
      - '(Out of memory|Memory cgroup out of memory): Kill(ed)? process'
      - 'invoked oom-killer|oom-kill:constraint|OOMKilled'
      - 'Exceeded (job|step) memory limit|TERM_MEMLIMIT|job killed: v?mem \S+ exceeded'
      - 'killed due to (the node running low on memory|memory pressure)'
      - 'crashed after using all available RAM'
    source: Slurm; Linux; Ray
    sample: 'slurmstepd: error: Detected 1 oom_kill event in StepId=41.0.'
    causes: [{cause: host-resources, weight: 95, says: 'The job was killed for using too much of the machine''s RAM. This is not about GPU memory', fix: '<ram>'}]
  - signs:
      - 'DefaultCPUAllocator: (can.t allocate|not enough) memory'
      - 'Unable to allocate [\d.]+ [KMGTP]iB for an array'
      - '(Errno 12\]|fork:|mmap\w*:|>:) Cannot allocate memory|Cannot allocate memory \(12\)'
      - 'std::bad_alloc|bad allocation'
      - '^…(?-i:\bMemoryError\b)'
      - 'virtual memory exhausted|compiler is out of heap space'
      - 'failed to map segment from shared object'
      - 'could not allocate pinned host'
    source: PyTorch; NumPy, _core/_exceptions.py
    sample: "RuntimeError: DefaultCPUAllocator: can't allocate memory: 9000000000 bytes were asked for"
    causes: [{cause: host-resources, weight: 85, says: 'The machine''s RAM has run out, or the job''s share of it. This is not about GPU memory', fix: '<ram>. `ulimit -v` shows whether virtual memory is limited; CUDA reserves a lot of it'}]
  - signs: ['Killed signal terminated program', 'internal compiler error: Killed', '''(cicc|ptxas|cudafe\+\+)'' died due to signal 9']
    source: GCC; nvcc
    sample: 'c++: fatal error: Killed signal terminated program cc1plus'
    causes: [{cause: host-resources, weight: 92, says: 'The compiler was killed, almost surely because RAM ran out. Each parallel job of a CUDA build may take 8 GB', fix: 'build with `{export MAX_JOBS=2 NVCC_THREADS=1}`, or take a ready-made wheel'}]
  - signs:
      - '^Killed$|\]Killed$|\] Killed$|: (?:line \d+: )?\d+ Killed\b|task \d+: Killed$'
      - '(DataLoader worker \(pid\S* [\d, ]+\) )?is killed by signal: Killed'
      - 'Signal 9 \(SIGKILL\) received|Signals\.SIGKILL: 9|(terminated|died) with signal SIGKILL|exited on signal 9'
      - '(exit ?code|return ?code|exit status) ?[:=]? ?(-9|137)\b'
    source: Bash; PyTorch
    sample: 'run.sh: line 4: 5120 Killed python train.py'
    causes: [{cause: host-resources, weight: 80, says: 'The process got SIGKILL. Linux nearly always sends that because RAM has run out; `sudo dmesg | grep -i "killed process"` confirms it', fix: '<ram>'}]
  - signs: ['No space left on device', 'Disk quota exceeded', 'not enough (free disk )?space (on the disk|to download)', 'PytorchStreamWriter failed writing file', 'unexpected pos \d+ vs \d+']
    source: glibc
    sample: 'OSError: [Errno 28] No space left on device'
    causes: [{cause: host-resources, weight: 90, says: 'A disk or a quota is full. It is often /tmp or the home folder, where the caches are', fix: '`df -h /tmp ~ /dev/shm .` shows which. Free some room, or point TMPDIR, PIP_CACHE_DIR and HF_HOME to a larger disk'}]
  - signs: ['can.t start new thread', 'pthread_create(\(\))? failed', 'Thread creation failed', 'fork: (retry: )?Resource temporarily unavailable', 'RLIMIT_NPROC', 'can.t spawn new thread']
    source: OpenBLAS; libgomp
    sample: 'OpenBLAS blas_thread_init: pthread_create failed for thread 12 of 64'
    causes: [{cause: host-resources, weight: 85, says: 'The process may not start more threads, as on a login node or in an old Docker', fix: '`{export OMP_NUM_THREADS=4 OPENBLAS_NUM_THREADS=4}`, and lower `num_workers`. Raise `ulimit -u` or `--pids-limit`, or update Docker'}]
  - signs: ['^…(?-i:\bIllegal instruction)(?: \(core dumped\)|: 4$|$| +python)', 'exit code -1073741795', 'compiled to use \w+ instructions, but these aren.t available', 'built using AVX instructions, which your CPU', 'Signal 4 \(SIGILL\)']
    source: glibc; TensorFlow
    sample: 'Illegal instruction (core dumped)'
    causes: [{cause: python-package, weight: 80, says: 'A package was compiled for a newer CPU than this one, usually for AVX, AVX2 or AVX-512', fix: 'compile that package on this machine, or take an older release; `python -X faulthandler` names it. A virtual machine should pass the host''s CPU type through'}]

  # The numbers are those of NVIDIA's catalogue of Xid errors.
  - signs: ['<xid>79\b(…fallen off the bus)?']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:3b:00): 79, pid=0, GPU has fallen off the bus.'
    causes: [{cause: hardware, weight: 96, says: 'The GPU has dropped off the PCIe bus (Xid 79). Too little power, heat and a loose card or riser are the usual reasons', fix: 'reboot. Check the power supply and its cables, the cooling and the slot; `sudo nvidia-smi -pl WATTS` lowers the load, and `pcie_aspm=off` on the kernel''s command line stops link power saving'}]
  - signs: ['<xid>(?P<xid>48|63|64|92|94|95|140)\b']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:07:00): 48, pid=31, a double bit error in memory'
    causes: [{cause: hardware, weight: 95, says: 'The GPU reports errors in its memory (Xid {xid})', fix: 'stop its jobs, and reset it (`sudo nvidia-smi -r`) or reboot. If `nvidia-smi -q -d ECC,ROW_REMAPPER` keeps counting, have it replaced'}]
  - signs: ['<xid>(45, …caused by previous Xid )?(?P<xid>74|14[4-9]|150|155)\b', 'SXid \(PCI']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:07:00): 74, pid=31, NVLink: fatal error detected on link 2'
    causes: [{cause: hardware, weight: 95, says: 'A link between GPUs has failed[[ (Xid {xid})]]', fix: 'reset the GPUs or reboot, then run `envforge check {name} --deep`. If it comes back, reseat the bridge or call the vendor'}]
  - signs: ['<xid>(?P<xid>119|120)\b', 'Timeout (after \d+s of )?waiting for RPC (response )?from GPU\d* GSP', 'Timeout waiting for RPC from GSP']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:9b:00): 119, pid=52, the GSP did not answer'
    causes: [{cause: driver-broken, weight: 92, says: 'The GPU''s own firmware (GSP) has stopped answering[[ (Xid {xid})]]', fix: 'power the machine off and on, and update the driver. With the proprietary module, `options nvidia NVreg_EnableGpuFirmware=0` turns that firmware off'}]
  - signs: ['<xid>(?P<xid>13|31|43)\b']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:01:00): 31, pid=88, name=python, MMU Fault'
    causes:
      - {cause: crash, weight: 72, says: 'A program''s kernel has used a bad address or instruction (Xid {xid}). That is usually a bug in the program', fix: 'run it with `CUDA_LAUNCH_BLOCKING=1` or under `compute-sanitizer`, and try a newer framework and driver'}
      - {cause: hardware, weight: 45, says: 'If it is always the same GPU, with any program, that GPU is failing', fix: '`envforge check {name} --deep`'}
  - signs: ['<xid>(?P<xid>45|154)\b']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:01:00): 45, pid=88, Ch 00000010'
    role: echo
  - signs: ['<xid>(?P<xid>\d+)']
    source: NVIDIA
    sample: 'NVRM: Xid (PCI:0000:01:00): 109, pid=88, CTX SWITCH TIMEOUT'
    causes:
      - {cause: driver-broken, weight: 70, says: 'The driver reports that the GPU stopped or faulted (Xid {xid})', fix: 'reboot, and try another driver branch. NVIDIA''s catalogue of Xid errors describes the number'}
      - {cause: hardware, weight: 60, says: 'The GPU, its power or its clocks may be unstable', fix: 'undo any overclocking, and run `envforge check {name} --deep`'}
