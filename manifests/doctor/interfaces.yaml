# Errors that show which releases of a package the code was written for. Each is plain text, and no pattern.
# The bounds are model-labelled, from each package's release notes, and were not tried on the releases themselves.
weight: 90
says: 'The code needs NEEDS, and another release is installed'
fix: 'run `{install NEEDS}`'
fix_for_python: 'make the environment again with NEEDS'
interfaces:
  - needs: torch>=1.6
    errors:
      - "version_ <= kMaxSupportedFileFormatVersion"
      - "is a zip archive (did you mean to use torch.jit.load()?)"
      - "module 'torch.cuda' has no attribute 'amp'"
      - "No module named 'torch.cuda.amp'"
  - needs: torch>=1.10
    errors:
      - "module 'torch' has no attribute 'inference_mode'"
      - "module 'torch' has no attribute 'autocast'"
      - "module 'torch' has no attribute 'concat'"
      - "module 'torch' has no attribute 'frombuffer'"
      - "cannot import name 'autocast' from 'torch'"
  - needs: torch>=1.13
    errors:
      - "No module named 'torch.distributed.fsdp'"
      - "module 'torch.backends' has no attribute 'mps'"
  - needs: torch>=2.0
    errors:
      - "module 'torch' has no attribute 'compile'"
      - "module 'torch' has no attribute 'set_default_device'"
      - "module 'torch.nn.functional' has no attribute 'scaled_dot_product_attention'"
      - "module 'torch.optim.lr_scheduler' has no attribute 'LRScheduler'"
      - "cannot import name 'LRScheduler' from 'torch.optim.lr_scheduler'"
      - "No module named 'torch._dynamo'"
      - "No module named 'torch.func'"
  - needs: torch>=2.1
    errors:
      - "module 'torch' has no attribute 'float8_e4m3fn'"
      - "module 'torch' has no attribute 'float8_e5m2'"
      - "module 'torch' has no attribute 'compiler'"
      - "\"triu_tril_cuda_template\" not implemented for 'BFloat16'"
      - "\"upsample_nearest2d_out_frame\" not implemented for 'BFloat16'"
  - needs: torch>=2.2
    errors:
      - "module 'torch.utils._pytree' has no attribute 'register_pytree_node'"
      - "No module named 'torch.distributed.device_mesh'"
  - needs: torch>=2.3
    errors:
      - "module 'torch' has no attribute 'uint16'"
      - "module 'torch' has no attribute 'uint32'"
      - "module 'torch' has no attribute 'uint64'"
      - "module 'torch' has no attribute 'xpu'"
      - "module 'torch' has no attribute 'get_default_device'"
      - "module 'torch.compiler' has no attribute 'is_compiling'"
      - "module 'torch.amp' has no attribute 'GradScaler'"
      - "cannot import name 'GradScaler' from 'torch.amp'"
      - "No module named 'torch.nn.attention'"
  - needs: torch>=2.4
    errors:
      - "module 'torch.library' has no attribute 'custom_op'"
      - "module 'torch.library' has no attribute 'register_fake'"
      - "module 'torch.nn' has no attribute 'RMSNorm'"
      - "module 'torch.serialization' has no attribute 'add_safe_globals'"
      - "module 'torch.amp' has no attribute 'custom_fwd'"
  - needs: torch>=2.5
    errors:
      - "No module named 'torch.nn.attention.flex_attention'"
      - "cannot import name 'DTensor' from 'torch.distributed.tensor'"
      - "unexpected keyword argument 'enable_gqa'"
  - needs: torch>=2.6
    errors:
      - "module 'torch' has no attribute 'accelerator'"
      - "module 'torch' has no attribute 'int1'"
  - needs: torch<1.8
    errors:
      - "module 'torch' has no attribute 'rfft'"
      - "module 'torch' has no attribute 'irfft'"
    or: "use `torch.fft.rfft` and `torch.fft.irfft`"
  - needs: torch<1.9
    errors:
      - "cannot import name 'container_abcs' from 'torch._six'"
      - "cannot import name 'int_classes' from 'torch._six'"
      - "cannot import name 'zero_gradients' from 'torch.autograd.gradcheck'"
    or: "write `import collections.abc as container_abcs` and `int`; in timm, upgrade that"
  - needs: torch<2
    errors:
      - "No module named 'torch._six'"
      - "module 'torch' has no attribute '_six'"
    or: "write `from torch import inf` and `str`; if a package imports it, upgrade that package"
  - needs: torch<1.11
    errors:
      - "'Upsample' object has no attribute 'recompute_scale_factor'"
    or: "take the project's newest code"
  - needs: torch<1.12
    errors:
      - "result type Float can't be cast to the desired output type long int"
      - "result type Float can't be cast to the desired output type __int64"
    or: "add `.long()` to the tensor in that line"
  - needs: torchvision<0.11
    errors:
      - "No module named 'torchvision.models.utils'"
    or: "import `load_state_dict_from_url` from `torch.hub`"
  - needs: torchvision<0.13
    errors:
      - "cannot import name 'model_urls' from 'torchvision"
    or: "pass `weights=` to the model"
  - needs: torchvision>=0.13
    errors:
      - "_Weights' from 'torchvision"
  - needs: torchaudio<2.9
    errors:
      - "module 'torchaudio' has no attribute 'list_audio_backends'"
      - "module 'torchaudio' has no attribute 'AudioMetaData'"
      - "module 'torchaudio' has no attribute 'set_audio_backend'"
      - "module 'torchaudio' has no attribute 'info'"
  - needs: pytorch-lightning<1.8
    errors:
      - "No module named 'pytorch_lightning.utilities.distributed'"
      - "No module named 'pytorch_lightning.core.lightning'"
    or: "import `rank_zero_only` from `pytorch_lightning.utilities.rank_zero`"
  - needs: pytorch-lightning<2
    errors:
      - "'Trainer' has no attribute 'add_argparse_args'"
      - "unexpected keyword argument 'gpus'"
  - needs: torchmetrics<0.8
    errors:
      - "cannot import name 'get_num_classes'"
  - needs: huggingface-hub<0.26
    errors:
      - "cannot import name 'cached_download'"
    or: "upgrade the package that imports it"
  - needs: huggingface-hub>=0.23
    errors:
      - "cannot import name 'split_torch_state_dict_into_shards'"
  - needs: transformers<4.50
    errors:
      - "cannot import name 'AdamW' from 'transformers'"
    or: "import it from `torch.optim`"
  - needs: transformers>=4.43
    errors:
      - "cannot import name 'EncoderDecoderCache' from 'transformers'"
    or: "take an older peft"
  - needs: transformers<4.46
    errors:
      - "unexpected keyword argument 'evaluation_strategy'"
      - "unexpected keyword argument 'num_items_in_batch'"
    or: "correct the call for the newer release"
  - needs: transformers<4.49
    errors:
      - "'DynamicCache' object has no attribute 'get_max_length'"
      - "'DynamicCache' object has no attribute 'seen_tokens'"
  - needs: transformers<4.54
    errors:
      - "'aimv2' is already used by a Transformers config"
    or: "upgrade vllm"
  - needs: transformers<5
    errors:
      - "has no attribute all_special_tokens_extended"
      - "has no attribute 'all_tied_weights_keys'"
    or: "upgrade the package that calls it"
  - needs: jax<0.4.24
    errors:
      - "module 'jax.random' has no attribute 'KeyArray'"
      - "cannot import name 'linear_util' from 'jax'"
      - "module 'jax' has no attribute 'linear_util'"
      - "No module named 'jax.config'"
      - "cannot import name 'config' from 'jax.config'"
    or: "upgrade the package that uses it. jaxlib must have the same version as jax"
  - needs: jax<0.4.14
    errors:
      - "module 'jax.numpy' has no attribute 'DeviceArray'"
      - "module 'jax.interpreters.xla' has no attribute 'DeviceArray'"
      - "module 'jax' has no attribute 'ShapedArray'"
    or: "upgrade the package that uses it. jaxlib must have the same version as jax"
  - needs: jax<0.6
    errors:
      - "module 'jax' has no attribute 'tree_map'"
      - "jax.tree_map was removed"
    or: "write `jax.tree.map`"
  - needs: scipy<1.13
    errors:
      - "module 'scipy.linalg' has no attribute 'tril'"
      - "module 'scipy.linalg' has no attribute 'triu'"
      - "cannot import name 'triu' from 'scipy.linalg'"
  - needs: scipy<1.2
    errors:
      - "module 'scipy.misc' has no attribute 'imread'"
      - "module 'scipy.misc' has no attribute 'imresize'"
      - "module 'scipy.misc' has no attribute 'imsave'"
      - "module 'scipy.misc' has no attribute 'toimage'"
      - "cannot import name 'imread' from 'scipy.misc'"
      - "cannot import name 'imresize' from 'scipy.misc'"
      - "cannot import name 'imsave' from 'scipy.misc'"
    or: "use imageio and Pillow"
  - needs: numpy<1.24
    errors:
      - "The requested array has an inhomogeneous shape"
    or: "pass `dtype=object`, or give the rows one length"
  - needs: pillow<10
    errors:
      - "module 'PIL.Image' has no attribute 'ANTIALIAS'"
      - "module 'PIL.Image' has no attribute 'LINEAR'"
      - "'FreeTypeFont' object has no attribute 'getsize'"
      - "'ImageDraw' object has no attribute 'textsize'"
  - needs: pillow<7
    errors:
      - "cannot import name 'PILLOW_VERSION'"
    or: "upgrade torchvision"
  - needs: pyyaml<6
    errors:
      - "load() missing 1 required positional argument: 'Loader'"
    or: "write `yaml.safe_load`"
  - needs: h5py<3
    errors:
      - "'str' object has no attribute 'decode'"
    or: "remove the call of `.decode`"
  - needs: markupsafe<2.1
    errors:
      - "cannot import name 'soft_unicode'"
  - needs: mmcv-full<2
    errors:
      - "No module named 'mmcv.runner'"
      - "No module named 'mmcv.parallel'"
      - "cannot import name 'Config' from 'mmcv'"
  - needs: yapf<0.40.2
    errors:
      - "FormatCode() got an unexpected keyword argument 'verify'"
  - needs: python>=3.9
    errors:
      - "'type' object is not subscriptable"
  - needs: python>=3.10
    errors:
      - "unsupported operand type(s) for |: 'type'"
  - needs: python<3.10
    errors:
      - "module 'collections' has no attribute 'Iterable'"
      - "module 'collections' has no attribute 'Mapping'"
      - "module 'collections' has no attribute 'MutableMapping'"
      - "module 'collections' has no attribute 'Sequence'"
      - "module 'collections' has no attribute 'Callable'"
      - "cannot import name 'Iterable' from 'collections'"
      - "cannot import name 'Mapping' from 'collections'"
      - "cannot import name 'MutableMapping' from 'collections'"
      - "cannot import name 'Sequence' from 'collections'"
    or: "take the name from `collections.abc`"
  - needs: python<3.11
    errors:
      - "module 'inspect' has no attribute 'getargspec'"
      - "for field common is not allowed: use default_factory"
  - needs: python<3.12
    errors:
      - "No module named 'imp'"
