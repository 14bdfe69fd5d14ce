# How `envforge watch` reads Python's stacks. Each pattern is held against frames, written as FILE:FUNCTION.
format: 1

not_own: '(site|dist)-packages/|/lib(64)?/python\d|^<(frozen|attrs|eval_with_key)|__autograph_generated|/torchinductor_|/bin/[\w-]+:|\.pyx:'
main_thread: ':(<module>|_run_module_as_main)$'
# A forked process has its parent's frames above this one.
new_process: 'multiprocessing/process\.py:_bootstrap$|multiprocessing/popen_fork\.py:_launch$'
forked: 'multiprocessing/popen_fork\.py:_launch$'
thread: '/threading\.py:_bootstrap$'
worker: 'data/_utils/worker\.py:_worker_loop$|multiprocessing/pool\.py:worker$|concurrent/futures/(process|thread)\.py:_(process_)?worker$'
pipeline: 'generator_py_func$|ops/script_ops\.py'
importing: '^<frozen importlib'
# This numbers its processes in the order in which it starts them.
spawned_rank: 'torch/multiprocessing/spawn\.py:_wrap$'
rank_variables: [RANK, OMPI_COMM_WORLD_RANK, PMI_RANK, SLURM_PROCID]

# What the user's line waits for. The first that matches counts.
waits:
  data: 'data/dataloader\.py:_get_data$|:iterator_get_next|data/ops/iterator_ops\.py|multiprocessing/pool\.py:(get|next|wait)$|concurrent/futures/_base\.py:(result|as_completed)$'
  ranks: 'distributed/distributed_c10d\.py|nn/parallel/distributed\.py:_(sync|distributed)|multihost_utils\.py|horovod/.*mpi_ops\.py'
  backward: 'autograd/(graph|__init__)\.py:(_engine_run_)?backward$'  # in a hang, it waits for the other ranks' gradients
  child: 'multiprocessing/(process|spawn)\.py:join$|subprocess\.py:(wait|communicate)$|threading\.py:join$'
  queue: '/queues?\.py:(get|put|join)$|threading\.py:(wait|acquire)$|multiprocessing/connection\.py:(recv|poll)|multiprocessing/synchronize\.py'

# The usual cures. All that a row names must hold: `frames` is held against the whole stack, `code` against the text of the
# user's line, and `if` lists facts: slow, hung, main, helper, gpu, forked, free_cores, no_free_cores and network_files.
cures:
  - if: [hung, forked, gpu]
    says: 'This process was forked after its parent had started CUDA, which a forked process cannot use'
    fix: 'start it with "spawn", as in `DataLoader(multiprocessing_context="spawn")` or `multiprocessing.set_start_method("spawn")`, and keep GPU tensors out of workers'
  - if: [hung]
    frames: '/queues?\.py:(get|join)$'
    says: 'It waits for a queue that nothing fills. The thread or process that should fill it may have died'
    fix: 'look for an earlier error from the producer, make it send an end marker, and give `get` a timeout'
  - if: [hung]
    frames: '/queues?\.py:put$'
    says: 'It waits for room in a queue that nothing empties'
    fix: 'empty the queue before you join its producer, and give `put` a timeout'
  - if: [hung]
    frames: 'multiprocessing/process\.py:join$'
    says: 'It waits for a process that does not end. A process that has put data into a queue cannot end until that data has been read'
    fix: 'empty the queue before you join its producer, and give `join` a timeout'
  - if: [hung, forked]
    says: 'This process was forked, and may wait for a lock that a thread of its parent held at that moment'
    fix: 'start it with "spawn", as in `DataLoader(multiprocessing_context="spawn")`; with OpenCV, call `cv2.setNumThreads(0)`'
  - if: [slow, network_files]
    code: 'open\(|read|load|imread|loader|__getitem__|\bin \w*data'
    says: 'The job reads many small files from a network disk'
    fix: "copy the data to the node's own disk first, or pack it into a few large files (tar shards, LMDB or HDF5)"
  - if: [slow, main]
    frames: 'data/_utils/fetch\.py:fetch$'
    says: 'The data is loaded in the main process, so training stops for each batch'
    fix: 'give the DataLoader workers: `num_workers={cores}, pin_memory=True, persistent_workers=True`'
  - if: [slow, free_cores]
    frames: 'data/_utils/worker\.py:_worker_loop$|data/dataloader\.py:_get_data$'
    says: 'Training waits for its {workers}, and there are too few of them'
    fix: 'raise `num_workers` up to {cores}, the number of cores. Or make that line cheaper, or do its work once and save the result'
  - if: [slow, no_free_cores]
    frames: 'data/_utils/worker\.py:_worker_loop$|data/dataloader\.py:_get_data$'
    says: 'Training waits for its {workers}, and there is no free core for another worker'
    fix: 'make that line cheaper, do its work once and save the result, move it to the GPU, or ask for more cores. If it only waits, more workers do help'
  - if: [slow]
    frames: 'py_dataset_adapter\.py|keras/.*data_utils\.py'
    says: 'Training waits for a Keras Sequence or PyDataset'
    fix: 'give it `workers={cores}, use_multiprocessing=True`, or make that line cheaper'
  - if: [slow, helper]
    frames: 'generator_py_func$|ops/script_ops\.py'
    says: 'Training waits for Python code in the tf.data pipeline, which runs on one thread'
    fix: 'have the generator give only file names, and do the work with TensorFlow operations in `.map(f, num_parallel_calls=tf.data.AUTOTUNE)`. Add `.cache()` and `.prefetch(tf.data.AUTOTUNE)`'
  - if: [slow, main]
    frames: 'PIL/|imageio/|skimage/io/|librosa/core/audio|soundfile\.py|torchvision/io/'
    says: 'The data is decoded in the main process, so training stops for each batch'
    fix: "move that into a dataset that workers load ahead of time, or decode it once and save the result"
  - if: [slow, main]
    code: 'imread\(|imdecode\(|Image\.open\(|np\.load\(|read_csv\('
    says: 'The data is read in the main process, so training stops for each batch'
    fix: "move that into a dataset that workers load ahead of time, or read it once before the loop"
  - if: [slow, main, gpu]
    code: '\.(item|tolist|cpu|numpy)\(\)|\bsynchronize\(|block_until_ready\('
    says: 'This line makes Python wait for the GPU, which then has no work queued'
    fix: 'keep running sums on the GPU (`total += loss.detach()`), and read them only every hundred steps'
  - if: [slow, main]
    code: '\bsave\w*\(|savefig\(|\.dump\('
    says: 'Training stops while this line writes a file'
    fix: 'save less often, or to a local disk'
