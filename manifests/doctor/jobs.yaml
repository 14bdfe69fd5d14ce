# Slurm, containers and WSL2.
rules:
  - signs: ['Invalid generic resource \(gres\) specification', 'Invalid (GPU|feature|Trackable RESource \(TRES\)) specification', 'Requested node configuration is not available', 'Requested GRES option unsupported']
    source: Slurm
    sample: 'sbatch: error: Batch job submission failed: Requested node configuration is not available'
    causes: [{cause: gpu-hidden, weight: 85, says: 'No node of that partition has what the job asks for: that type or number of GPUs, or so many CPUs or so much memory beside them', fix: '`sinfo -o "%P %G %c %m %f"` lists what each partition has. Give a GPU partition with `-p`, and write `--gres=gpu:TYPE:N` as it is listed there. If no GPU is listed, gres.conf and slurm.conf lack it'}]
  - signs: ['(SLURM_\w+|--[\w-]+),? (is|are) mutually exclusive', '--gres=gpu\S* (is )?no longer acceptable']
    source: Slurm
    sample: 'srun: fatal: SLURM_MEM_PER_CPU and SLURM_MEM_PER_NODE are mutually exclusive.'
    causes: [{cause: gpu-hidden, weight: 85, says: 'The job asks for its GPUs, CPUs or memory in two ways that exclude each other. A job that is submitted from inside another inherits its SLURM_ variables', fix: 'keep one of the options that the message names; inside another job, `unset` those variables first'}]
  - signs: ['slurmstepd\S*: error: (execve\(\): \S*slurm_script|Could not open std\w+ file)[^\n]{0,80}(No such file or directory|Permission denied|Input/output error)', 'Stale file handle']
    source: Slurm
    sample: 'slurmstepd: error: execve(): /var/spool/slurmd/job7/slurm_script: No such file or directory'
    causes: [{cause: host-resources, weight: 85, says: 'The node cannot reach a folder that the job needs: the scheduler''s own, or a shared file system', fix: 'check that the folder for `--output` exists. Otherwise leave that node out with `--exclude`, and have the administrator mount the file system again or reboot it'}]
  - signs: ['SignalException: Process \d+ got signal: 1\b', 'Received (Signals\.SIGHUP|1) death signal']
    source: PyTorch
    sample: 'SignalException: Process 4711 got signal: 1'
    causes: [{cause: multi-gpu, weight: 85, says: 'The launcher got SIGHUP when its terminal closed. It reacts to that even under `nohup`', fix: 'start it in `tmux` or `screen`, or with `setsid`'}]
  - signs: ['Invalid (account or account/partition combination|partition name|qos) specifi', 'invalid partition specified', 'Job violates accounting/QOS policy', '(QOS|Assoc)(Max|Min|Grp)\w+', 'Memory specification can not be satisfied', 'More processors requested than permitted', 'Requested time limit is invalid']
    source: Slurm
    sample: 'sbatch: error: Batch job submission failed: Job violates accounting/QOS policy'
    causes: [{cause: host-resources, weight: 80, says: 'The scheduler does not allow this account what the job asks for', fix: '`sacctmgr show assoc user=$USER`, `sacctmgr show qos` and `sinfo` list the accounts, partitions and limits. Ask for less, or give `--account`, `--qos` and `-p` as they are listed'}]
  - signs: ['(CANCELLED AT \S+ )?DUE TO TIME LIMIT', 'job killed: walltime', 'TERM_RUNLIMIT']
    source: Slurm
    sample: 'slurmstepd: error: *** JOB 77 ON g1 CANCELLED AT 2026-01-02T03:04:05 DUE TO TIME LIMIT ***'
    causes: [{cause: timeout, weight: 96, says: 'The scheduler ended the job at its time limit', fix: 'ask for more with `--time`, or save checkpoints and resume. If the job stood still, `envforge watch` shows why'}]
  - signs: ['(CANCELLED AT \S+ )?DUE TO (PREEMPTION|NODE FAILURE)']
    source: Slurm
    sample: 'slurmstepd: error: *** JOB 77 ON g1 CANCELLED AT 2026-01-02T03:04:05 DUE TO PREEMPTION ***'
    causes: [{cause: host-resources, weight: 96, says: 'The scheduler stopped the job, because another job needed the node or the node failed', fix: 'submit the job again with `--requeue`, and have it resume from a checkpoint'}]
  - signs: ['does not match the number of (tasks per node|nodes) configured in SLURM', 'You set `--ntasks=\d+` in your SLURM bash script']
    source: Lightning, plugins/environments/slurm.py
    sample: 'ValueError: devices=4 does not match the number of tasks per node configured in SLURM'
    causes: [{cause: multi-gpu, weight: 85, says: 'Lightning expects Slurm to start one task for each GPU', fix: 'set `--ntasks-per-node` to `devices` and `--nodes` to `num_nodes`, and start the script with `srun`'}]
  - signs: ['mount error: file creation failed:…(libnvidia|libcuda|nvidia-smi)…file exists']
    source: NVIDIA/nvidia-docker#1551
    sample: 'nvidia-container-cli: mount error: file creation failed: /m/usr/lib/libnvidia-ml.so.1: file exists'
    causes: [{cause: wrong-library, weight: 92, says: 'The image has driver files of its own, where the host''s must be mounted', fix: 'build the image without the NVIDIA runtime, or remove libnvidia-* and libcuda.so* from its /usr/lib/x86_64-linux-gnu'}]
  - signs: ['WSL environment detected but no adapters were found', 'GPU access blocked by the operating system', 'mount error: stat failed: /usr/lib/wsl', 'dxg: dxgk\w*:…failed']
    source: libnvidia-container; NVML
    sample: 'nvidia-container-cli: initialization error: WSL environment detected but no adapters were found'
    causes: [{cause: driver-broken, weight: 88, says: 'WSL gets no GPU from Windows', fix: 'update Windows to 21H2 or later and its NVIDIA driver, and install no Linux driver. Then run `wsl --update` and `wsl --shutdown`; `wsl -l -v` must show version 2'}]
  - signs: ['Function "cu[A-Z]\w+" not found', 'Failed to dlopen libcuda']
    source: cuda-python
    sample: 'RuntimeError: Function "cuDeviceGetCount" not found'
    causes:
      - {cause: missing-library, weight: 72, says: 'The driver''s own libcuda was not found, as happens under WSL2', fix: 'there, `export LD_LIBRARY_PATH=/usr/lib/wsl/lib`; in a container, <pass>'}
      - {cause: driver-too-old, weight: 60, says: 'The driver may be too old to have that function', fix: 'update the driver'}
  - signs: ['which is not (yet )?supported (in this version of|by this) (the )?container', 'No supported GPU\(s\) detected to run this container']
    source: NVIDIA's containers
    sample: 'ERROR: No supported GPU(s) detected to run this container'
    causes: [{cause: gpu-unsupported, weight: 90, escapes_audit: true, says: 'The image is older than the GPU, or too new for it', fix: 'take a release of the image from the GPU''s time'}]
  - signs: ['Error 500: named symbol not found']
    source: NVIDIA/nvidia-container-toolkit#520
    sample: 'Unexpected error from cudaGetDeviceCount(). Error 500: named symbol not found'
    causes:
      - {cause: driver-broken, weight: 75, says: 'Under WSL2, an old container toolkit leaves out a library of drivers from 555 on', fix: 'update Docker Desktop, or the NVIDIA Container Toolkit'}
      - {cause: gpu-unsupported, weight: 60, says: 'A kernel was not compiled for this GPU', fix: '<replan>'}
  - signs: ['nvidia-container-cli: (initialization|detection) error: (driver error|driver rpc error|nvml error: unknown|cuda error)', 'nvidia-container-cli: initialization error: load library failed: libnvidia-ml\.so\.1(: <lost>)?']
    source: libnvidia-container
    sample: 'nvidia-container-cli: initialization error: driver error: failed to process request'
    causes: [{cause: driver-broken, weight: 88, says: 'The container toolkit cannot reach a driver on the host', fix: '`nvidia-smi` must work on the host: install or update the driver, and reboot. On Linux, use Docker Engine, since Docker Desktop and the snap cannot reach it; under WSL2, update Windows'}]
  - signs: ['no such volume: nvidia_driver_[\d.]+']
    source: nvidia-docker 1
    sample: 'Error response from daemon: no such volume: nvidia_driver_381.22'
    causes: [{cause: gpu-hidden, weight: 90, says: 'The container was made with an earlier driver, and is tied to it', fix: 'make the container again from its image'}]
  - signs: ['nvidia-container-cli: (container|mount) error: (cgroup subsystem devices not found|failed to add device rules)', 'unresolvable CDI devices', 'nvidia-container-(runtime-hook|runtime|toolkit)\W+(executable file not found|no such file)', 'nvidia-container-cli: device error:…unknown device']
    source: libnvidia-container; Container Device Interface
    sample: 'Error: setting up CDI devices: unresolvable CDI devices nvidia.com/gpu=all'
    causes: [{cause: gpu-hidden, weight: 88, says: 'The NVIDIA Container Toolkit is missing, old, or not set up for this engine and these GPUs', fix: 'install the newest nvidia-container-toolkit, run `sudo nvidia-ctk runtime configure --runtime=docker` and `sudo nvidia-ctk cdi generate --output=/etc/cdi/nvidia.yaml`, and restart the engine. Without root, set `no-cgroups = true` in its config.toml'}]
  - signs: ['could not select device driver…gpu', 'unknown or invalid runtime name: nvidia', 'NVIDIA Driver was not detected', 'Could not find any nv (files|libraries) on this host', 'Unknown runtime specified nvidia', 'Insufficient nvidia\.com/gpu']
    source: Docker
    sample: 'docker: Error response from daemon: could not select device driver "" with capabilities: [[gpu]].'
    causes:
      - {cause: gpu-hidden, weight: 85, says: 'The container was not given the GPU', fix: 'install the NVIDIA Container Toolkit, `sudo nvidia-ctk runtime configure --runtime=docker`, restart Docker, and <pass>'}
      - {cause: driver-broken, weight: 60, says: 'The host has no working driver', fix: '<driver>'}
