"""Compiles the modules of an image's layer, since an image cannot keep what Python compiles at run time.

The arguments are a list and the time that all files have in the image. For each module, the list has its
file here, its path in the image and the file to write, each ended by a zero byte.
"""

import importlib.util
import marshal
import os
import struct
import sys
import warnings


def compile_module(source: bytes, path_in_image: str, time: int) -> bytes:
    code = compile(source, path_in_image, "exec", dont_inherit=True, optimize=0)
    flags = bytes(4) if sys.hexversion >= 0x03070000 else b""
    return importlib.util.MAGIC_NUMBER + flags + struct.pack("<II", time, len(source)) + marshal.dumps(code)


def main() -> None:
    warnings.simplefilter("ignore")
    with open(sys.argv[1], "rb") as listing:
        fields = listing.read().split(b"\0")
    for start in range(0, len(fields) - 1, 3):
        file, path_in_image, result = fields[start : start + 3]
        with open(file, "rb") as source:
            try:
                compiled = compile_module(source.read(), os.fsdecode(path_in_image), int(sys.argv[2]))
            except (SyntaxError, ValueError, RecursionError):
                # Some packages hold files that are not meant to compile.
                continue
        with open(result, "wb") as output:
            output.write(compiled)


main()
