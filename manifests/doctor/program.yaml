# Mistakes in the user's own program or data, which no other installation would cure.
rules:
  - signs: ['Expected all tensors to be on the same device', 'Input type \([\w.]+\) and (weight|bias) type \([\w.]+\) should be the same', 'can.t convert cuda:\d+ device type tensor to numpy', 'indices should be either on cpu or on the same device', 'Expected object of (device type|backend) \w+ but got', 'module must have its parameters and buffers on device', 'Expected a ''cuda'' device type for generator', 'cannot pin ''torch\.cuda', 'Cannot copy out of meta tensor', 'Pointer argument \(at \d+\) cannot be accessed from Triton']
    source: PyTorch 2.6, libtorch_cpu
    sample: 'RuntimeError: Expected all tensors to be on the same device, but found cuda:0 and cpu!'
    causes: [{cause: crash, weight: 85, says: 'This is a mistake in the program''s own code[[, near {place}]]: its tensors and its model are not on the same device, or not of the same type', fix: 'move the model and every input with `.to(device)`, and call `.cpu()` before `.numpy()`'}]
  - signs: ['mat1 and mat2 shapes cannot be multiplied', 'The size of tensor a \(\d+\) must match the size of tensor b', 'Sizes of tensors must match except', 'shape ''\[[^\]]*\]'' is invalid for input of size', 'expected input\[[^\]]*\] to have \d+ channels', 'Expected input batch_size \(\d+\) to match target', 'stack expects each tensor to be equal size', 'Target size \(torch\.Size…must be the same as input size', 'Incompatible shapes( for broadcasting)?:', 'is incompatible with the layer', 'Shapes \([^)]*\) and \([^)]*\) are incompatible', 'operands could not be broadcast together', 'Dimensions must be equal, but are', 'Expected more than 1 value per channel when training', 'Dimension out of range \(expected', 'size mismatch, m1:']
    source: PyTorch 2.6, libtorch_cpu; TensorFlow; NumPy
    sample: 'RuntimeError: mat1 and mat2 shapes cannot be multiplied (8x100 and 64x10)'
    causes: [{cause: crash, weight: 85, says: 'This is a mistake in the program''s own code or data[[, near {place}]]: the shapes of two tensors do not fit', fix: 'print the shapes there, and correct the layer''s size or the input''s'}]
  - signs: ['view size is not compatible with input tensor''s size and stride']
    source: PyTorch
    sample: "RuntimeError: view size is not compatible with input tensor's size and stride"
    causes: [{cause: crash, weight: 85, says: 'The program''s own code[[, near {place},]] calls `.view` on a tensor that is not contiguous, as later releases of PyTorch make some', fix: 'write `.reshape` in place of `.view`'}]
  - signs: ['not implemented for ''(Half|BFloat16)''']
    source: PyTorch, ATen/Dispatch.h
    sample: 'RuntimeError: "addmm_impl_cpu_" not implemented for ''Half'''
    causes:
      - {cause: crash, weight: 72, says: 'The program uses 16-bit numbers in an operation that does not support them, usually because it runs on the CPU', fix: 'move the model to the GPU, use float32, or upgrade PyTorch. If `torch.cuda.is_available()` is False beside a GPU, install its build for CUDA'}
      - {cause: python-package, weight: 55, says: 'PyTorch may be a CPU-only build', fix: '<gpu_build>'}
  - signs: ['expected scalar type \w+ but found', 'mat1 and mat2 (must have|to have) the same dtype', 'Found dtype \w+ but expected', 'Attempting to unscale FP16 gradients', 'not implemented for ''(Int|Long|Float|Double|Byte|Bool)''']
    source: PyTorch, grad_scaler.py and libtorch_cpu
    sample: 'RuntimeError: expected scalar type Float but found Double'
    causes: [{cause: crash, weight: 85, says: 'This is a mistake in the program''s own code[[, near {place}]]: a tensor has the wrong number type', fix: 'convert it with `.float()`, `.long()` or `.to(dtype)`. With mixed precision, keep the trained weights in float32'}]
  - signs: ['has been modified by an inplace operation', 'Trying to backward through the graph a second time', 'does not require grad and does not have a grad_fn', 'grad can be implicitly created only for scalar outputs', 'cudnn RNN backward can only be called in training mode', 'No gradients provided for any variable']
    source: PyTorch 2.6, libtorch_cpu
    sample: 'RuntimeError: Trying to backward through the graph a second time'
    causes: [{cause: crash, weight: 85, says: 'This is a mistake in the program''s own code[[, near {place}]]: the gradient cannot be computed for this code', fix: 'avoid in-place changes, `.detach()` what is kept between steps, and compute the loss in training mode from tensors that require a gradient. `torch.autograd.set_detect_anomaly(True)` shows the operation'}]
  - signs: ['Error\(s\) in loading state_dict for', '(Missing|Unexpected) key\(s\) in state_dict', 'size mismatch for [\w.]+: copying a param']
    source: PyTorch, torch/nn/modules/module.py
    sample: 'RuntimeError: Error(s) in loading state_dict for Net:'
    causes: [{cause: crash, weight: 85, says: 'The checkpoint does not match the model that the program builds', fix: 'build the model with the checkpoint''s configuration. If the keys differ only by `module.`, remove that; `strict=False` skips the rest'}]
  - signs: ['PytorchStreamReader failed reading zip archive', 'Error while deserializing header', 'invalid load key, ''', 'unexpected EOF, expected \d+ more bytes', 'file signature not found', 'Protobuf parsing failed']
    source: PyTorch 2.6, libtorch_python; safetensors
    sample: 'RuntimeError: PytorchStreamReader failed reading zip archive: no central directory'
    causes: [{cause: crash, weight: 85, says: 'The model''s file is incomplete, or is a web page or a Git LFS pointer. The installation is not at fault', fix: 'compare its size with the original''s, delete it, and download it again; in a clone, run `git lfs pull`'}]
  - signs: ['An attempt has been made to start a new process before the', 'Can.t (pickle|get) local object']
    source: Python
    sample: 'RuntimeError: An attempt has been made to start a new process before the first had started'
    causes: [{cause: crash, weight: 90, says: 'Workers start by importing the program again, as on Windows and macOS, and the program is not written for that', fix: 'start training under `if __name__ == "__main__":`, and define datasets and their functions at the top level; or set `num_workers=0`'}]
  - signs: ['FileNotFoundError: \[Errno 2\] No such file or directory: ''[^'']*[./][^'']*''', 'num_samples should be a positive integer value, but got num_samples=0']
    source: Python; PyTorch
    sample: "FileNotFoundError: [Errno 2] No such file or directory: 'data/train.csv'"
    causes: [{cause: crash, weight: 55, says: 'The program''s own code[[, near {place},]] asks for a file or for data that is not there', fix: 'check the path, the folder that the program starts in, and that the data has been downloaded'}]
