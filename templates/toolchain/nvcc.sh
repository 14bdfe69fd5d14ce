#!/bin/sh
# A command that names no architecture compiles for the GPUs that the environment was planned for.
case " $* ${NVCC_PREPEND_FLAGS-} ${NVCC_APPEND_FLAGS-} " in
  *" -arch"[=\ ]* | *" -code"[=\ ]* | *" -gencode"* | *" --gpu-"* | *" --generate-code"* | *" --options-file"* | *" -optf"*) ;;
  # These make one file for one architecture, or none.
  *" -ptx "* | *" --ptx "* | *" -cubin "* | *" --cubin "* | *" -E "* | *" -M "* | *"-optix-ir "* | *" --list-"*) ;;
  *) set -- @GENCODE@ "$@" ;;
esac
case " $* ${NVCC_PREPEND_FLAGS-} ${NVCC_APPEND_FLAGS-} ${NVCC_CCBIN:+-ccbin}" in
  *" -ccbin"* | *" --compiler-bindir"*) ;;
  *) set -- -ccbin @ROOT@/toolchain/bin/g++ "$@" ;;
esac
exec @ROOT@/cuda/libexec/nvcc "$@"
