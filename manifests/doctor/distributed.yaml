# NCCL, Gloo and the launchers of jobs with several processes.
rules:
  - signs: ['(server socket has failed to (bind|listen)…)?(Address already in use|EADDRINUSE)', 'server socket has failed to (bind|listen)', 'Only one usage of each socket address']
    source: PyTorch 2.6, libtorch_cpu
    sample: 'RuntimeError: The server socket has failed to bind to [::]:29500 (errno: 98 - Address already in use).'
    causes: [{cause: multi-gpu, weight: 90, says: 'The port is taken, by another job or by what is left of an earlier run', fix: 'choose another with `--master_port 29511` or MASTER_PORT, or `torchrun --standalone`. `ss -ltnp` names the process that has it'}]
  - signs: ['Duplicate GPU detected', 'Multiple ranks detected using the same GPU']
    source: NCCL 2.21, libnccl
    sample: 'NCCL WARN Duplicate GPU detected : rank 1 and rank 0 both on CUDA device 1000'
    causes: [{cause: multi-gpu, weight: 95, says: 'Two ranks use the same GPU', fix: 'start no more processes per node than it has visible GPUs (`--nproc_per_node`), and call `torch.cuda.set_device(local_rank)` before any other CUDA call. Each task of a Slurm job should see all the node''s GPUs'}]
  - signs: ['environment variable (RANK|WORLD_SIZE|MASTER_ADDR|MASTER_PORT) expected, but not set', 'KeyError: ''(LOCAL_RANK|RANK|WORLD_SIZE|MASTER_ADDR)''', 'Default process group (has not been|is not) initialized']
    source: PyTorch, torch/distributed/rendezvous.py
    sample: 'ValueError: environment variable RANK expected, but not set'
    causes: [{cause: multi-gpu, weight: 85, says: 'The program expects a process group, and was started without one', fix: 'start it with `torchrun --nproc_per_node=N script.py`, and call `init_process_group` first. For one GPU, turn its distributed mode off, and use BatchNorm in place of SyncBatchNorm'}]
  - signs: ['unrecognized arguments: --local[-_]rank']
    source: PyTorch
    sample: 'train.py: error: unrecognized arguments: --local-rank=1'
    causes: [{cause: multi-gpu, weight: 92, says: 'The launcher passes an option that the script does not take. Since PyTorch 2.0 it is spelled --local-rank', fix: 'accept both `--local-rank` and `--local_rank` in the script, or start it with `torchrun` and read LOCAL_RANK from the environment'}]
  - signs: ['Distributed package doesn.t have (NCCL|MPI) built in', 'use_libuv was requested but PyTorch was buil[dt] without libuv', 'ProcessGroupNCCL is only supported with GPUs', 'distributed NCCL backend is not available', 'No rendezvous handler for (env|tcp)://']
    source: PyTorch, distributed_c10d.py
    sample: "RuntimeError: Distributed package doesn't have NCCL built in"
    causes: [{cause: python-package, weight: 88, says: 'This PyTorch does not have that distributed backend. NCCL is only in the CUDA builds for Linux', fix: 'use `init_process_group("gloo")`, and on Windows set USE_LIBUV=0. On Linux, <gpu_build>'}]
  - signs: ['Expected to have finished reduction in the prior iteration', 'Expected to mark a variable ready only once', 'has parameters that were not used in producing the loss']
    source: PyTorch 2.6, libtorch_cpu
    sample: 'RuntimeError: Expected to have finished reduction in the prior iteration before starting a new one.'
    causes: [{cause: crash, weight: 88, says: 'Some of the model''s parameters get no gradient in a step, or get it twice. The installation is not at fault', fix: 'pass `find_unused_parameters=True` to DistributedDataParallel, or freeze the unused layers. With gradient checkpointing, leave it False and pass `use_reentrant=False`. TORCH_DISTRIBUTED_DEBUG=DETAIL names the parameters'}]
  - signs: ['DDP expects same model across all ranks', 'Detected mismatch between collectives on ranks', 'appears not to match (sizes|strides) of the same param in process', 'Message truncated : received \d+ bytes instead of']
    source: PyTorch 2.6, libtorch_cpu
    sample: 'RuntimeError: DDP expects same model across all ranks, but Rank 0 has 9 params'
    causes: [{cause: multi-gpu, weight: 82, says: 'The ranks do not have the same model or do not make the same calls. If one seems to have no parameters, they cannot reach each other', fix: 'build the model alike on every rank, and keep collectives out of `if rank == 0`. Otherwise try `export NCCL_P2P_DISABLE=1`'}]
  - signs: ['peer access is not supported between these two devices', 'doesn.t support faster communication broadband via P2P', 'peer mapping resources exhausted', 'failed to open CUDA IPC handle', 'CUDA_ERROR_PEER_ACCESS_UNSUPPORTED']
    source: CUDA, the texts in libcudart; Accelerate, state.py
    sample: "NCCL WARN Cuda failure 'peer access is not supported between these two devices'"
    causes: [{cause: multi-gpu, weight: 90, says: 'These GPUs cannot reach each other''s memory directly, which is normal for GeForce cards from the RTX 40 on', fix: '`export NCCL_P2P_DISABLE=1 NCCL_IB_DISABLE=1`, and update the driver'}]
  - signs: ['Failed to bind NVLink SHARP', 'transport/nvls\.cc:\d+ NCCL WARN']
    source: NCCL
    sample: 'NCCL WARN Failed to bind NVLink SHARP (NVLS) Multicast memory of size 2097152'
    causes: [{cause: multi-gpu, weight: 90, says: 'NCCL cannot use the NVSwitch for reductions', fix: '`export NCCL_NVLS_ENABLE=0`. To repair it, reset the GPUs and restart nvidia-fabricmanager'}]
  - signs: ['Call to ibv_(reg_mr|create_cq|create_qp)\w* failed( with error Cannot allocate memory)?', 'RLIMIT_MEMLOCK is \d+ bytes']
    source: NCCL
    sample: 'NCCL WARN Call to ibv_reg_mr failed with error Cannot allocate memory'
    causes: [{cause: host-resources, weight: 92, says: 'InfiniBand is not allowed to lock enough memory', fix: 'run `ulimit -l unlimited`; for Docker, `--ulimit memlock=-1`. `export NCCL_IB_DISABLE=1` avoids InfiniBand'}]
  - signs: ['NET/IB ?: Got (completion|async (error )?event)', 'Call to ibv_\w+ failed']
    source: NCCL
    sample: 'NCCL WARN NET/IB : Got completion from peer 10.0.0.2<4711> with error 12, opcode 0'
    causes: [{cause: multi-gpu, weight: 88, says: 'The InfiniBand or RoCE connection between two nodes failed', fix: 'check the ports with `ibstat`. Choose the adapters with NCCL_IB_HCA, and for RoCE set NCCL_IB_GID_INDEX; raise NCCL_IB_TIMEOUT to 22. `export NCCL_IB_DISABLE=1` uses sockets'}]
  - signs:
      - '(Bootstrap ?: )?no socket interface found'
      - 'socket(StartConnect|PollConnect)\w*: connect…(failed|returned)'
      - 'NCCL WARN (Call to )?connect…(failed|returned|timed out)'
      - 'ncclSocketInit: connecting to address'
      - 'socketFinalizeAccept: wrong (type|magic)'
      - 'ss1\.ss_family == ss2\.ss_family'
      - 'Gloo connectFullMesh failed'
      - 'Unable to find (address for|interface for):'
      - 'gloo/transport/tcp/\w+\.cc:\d+\] connect'
      - 'makeDeviceFor(Hostname|Interface)\(\): unsupported gloo device'
    source: NCCL 2.21, libnccl; Gloo
    sample: 'NCCL WARN socketStartConnect: Connect to 172.17.0.1<40001> failed : No route to host'
    causes: [{cause: multi-gpu, weight: 88, says: 'The ranks cannot connect to each other. Usually the wrong network interface was chosen, or a firewall is in the way', fix: '<network>'}]
  - signs: ['client socket has (timed out|failed to connect to any network address)', 'Timed out (after \d+ seconds )?waiting for clients', 'Timed out initializing process group in store based barrier', 'Rendezvous(Connection|Timeout)Error', 'connection to the C10d store has failed', 'connect\(\) timed out']
    source: PyTorch 2.6, libtorch_cpu and c10d_rendezvous_backend.py
    sample: 'DistNetworkError: The client socket has timed out after 60s while trying to connect to (node1, 29500).'
    causes: [{cause: multi-gpu, weight: 78, says: 'Not all ranks reached the first one in time', fix: 'give every node the same MASTER_ADDR (an address of node 0, not localhost), port and `--nnodes`, and each its own `--node_rank`. Check that the name resolves, and <network>'}]
  - signs: ['client socket has failed to connect to \[', 'network addresses of \(\S+ \d+\) cannot be retrieved']
    source: PyTorch
    sample: '[W socket.cpp:601] [c10d] The client socket has failed to connect to [localhost]:29500 (errno: 99).'
    causes: [{cause: multi-gpu, severity: warning, weight: 45, says: 'A rank could not reach the first one at one of its addresses, and tries again', fix: 'nothing, if training starts. Otherwise set MASTER_ADDR to an IPv4 address, such as 127.0.0.1 on one node'}]
  - signs: ['Watchdog caught collective operation timeout', 'NCCL (operation|communicator|watchdog)[^\n]{0,40}(timed out|timeout)', 'ProcessGroupNCCL.s watchdog got stuck', 'Timed out waiting \d+ms for (send|recv) operation', 'retrieving ncclUniqueId from \[0\] via c10d', '(RuntimeError|DistStoreError): (Socket Timeout|wait timeout after)']
    source: PyTorch 2.6, libtorch_cuda
    sample: '[Rank 1] Watchdog caught collective operation timeout: WorkNCCL(SeqNum=9) ran for 600000 ms'
    role: echo
    causes: [{cause: multi-gpu, weight: 85, says: 'A collective operation timed out while it waited for another rank. That rank has died, is slow, or made another call; or the GPUs cannot reach each other', fix: 'look for the first error of each rank, and check that all make the same calls on the same number of batches. If one does long work alone, raise `timeout` in `init_process_group`. `envforge check {name} --deep` tests every pair of GPUs; if `export NCCL_P2P_DISABLE=1` helps, turn ACS or the IOMMU off'}]
  - signs: ['unhandled system error', 'ncclSystemError']
    source: NCCL 2.21, libnccl
    sample: 'RuntimeError: NCCL error in: ProcessGroupNCCL.cpp:825, unhandled system error'
    role: echo
    causes:
      - {cause: multi-gpu, weight: 70, says: 'A system call of NCCL failed, most often a connection', fix: '`export NCCL_DEBUG=WARN` shows which. Then <network>; try NCCL_IB_DISABLE=1. On one node, it is usually shared memory: <shm>'}
      - {cause: host-resources, weight: 65, says: 'In a container, NCCL often runs out of shared memory', fix: '<shm>'}
  - signs: ['unhandled cuda error', 'ncclUnhandledCudaError']
    source: NCCL 2.21, libnccl
    sample: 'RuntimeError: NCCL error in: ProcessGroupNCCL.cpp:825, unhandled cuda error'
    role: echo
    causes:
      - {cause: multi-gpu, weight: 68, says: 'A CUDA call of NCCL failed, often the one that joins two GPUs', fix: '`export NCCL_DEBUG=WARN` shows which. Call `torch.cuda.set_device(local_rank)` first, and try `export NCCL_P2P_DISABLE=1`, or a PyTorch with a newer NCCL'}
      - {cause: driver-too-old, weight: 60, says: 'NCCL may be built for a newer CUDA than the driver supports', fix: 'install the nvidia-nccl package for the framework''s own CUDA, or update the driver'}
      - {cause: out-of-memory, weight: 55, says: 'The GPU may have no room for NCCL''s buffers', fix: '<holders>'}
  - signs: ['ncclInvalid(Usage|Argument)', '(NCCL|ncclComm\w+)[^\n]{0,120}invalid (usage|argument)']
    source: NCCL 2.21, libnccl
    sample: 'RuntimeError: NCCL error in: ProcessGroupNCCL.cpp:825, invalid usage'
    role: echo
    causes: [{cause: multi-gpu, weight: 70, says: 'NCCL was called wrongly. Most often two ranks use one GPU', fix: 'start no more processes than there are GPUs, and call `torch.cuda.set_device(local_rank)` first. `export NCCL_DEBUG=WARN` shows the reason'}]
  - signs: ['ncclInternalError', '(NCCL|ncclComm\w+)[^\n]{0,120}internal error']
    source: NCCL 2.21, libnccl
    sample: 'ncclInternalError: Internal check failed.'
    role: echo
    causes: [{cause: multi-gpu, weight: 66, says: 'NCCL could not set up the connections between the ranks', fix: '`export NCCL_DEBUG=WARN` shows why. Use the same NCCL on all nodes and one GPU for each rank, and <network>'}]
  - signs: ['ncclRemoteError', 'remote process exited or there was a network error', '(RuntimeError|DistNetworkError|NCCL WARN|gloo/|c10d\])[^\n]{0,160}Connection (closed|reset) by (remote )?peer', 'NCCL communicator was aborted', 'failed to recv, got 0 bytes', 'DistNetworkError']
    source: PyTorch 2.6, libtorch_cuda; Gloo
    sample: 'RuntimeError: [pair.cc:534] Connection closed by peer [10.0.0.2]:4711'
    role: echo
    causes: [{cause: multi-gpu, weight: 50, says: 'The other end of a connection went away. In a job with several ranks, another one has usually died first', fix: 'read the first error in the logs of the other ranks and nodes. If there is none, <network>'}]
