"""Settings that make the doubles answer with the figures of real, sound machines.

The figures are from recordings of nvidia-smi in two public repositories: utkuozdemir/nvidia_gpu_exporter
(internal/captures) and influxdata/telegraf (plugins/inputs/nvidia_smi/testdata).
"""

MIB = 1 << 20


def machine(gpu, driver, total_mib, free_mib, link, **more):
    settings = {"GPUS": gpu, "DRIVER": driver, "TOTAL": total_mib * MIB, "FREE": free_mib * MIB, "LINK": link}
    return {f"FAKE_{name}": str(value) for name, value in {**settings, **more}.items()}


# Persistence mode is off, and no process runs. The 608 MiB that are not free are the driver's own.
IDLE_L40S = machine("NVIDIA L40S:89", "595.80", 46068, 45460, "4,16,4,16", BUSY=100, WATTS=242)
# A cloud machine gives the card 8 of its 16 lanes.
T4_AT_X8 = machine("Tesla T4:75", "515.105.01", 15360, 13939, "3,8,3,16")
# The desktop's programs are listed, but under WDDM none has a figure for its memory.
WINDOWS_DESKTOP = machine(
    "NVIDIA GeForce RTX 2080 SUPER:75", "591.86", 8192, 7286, "3,16,3,16", HOLDER=2056, PROCESS_BYTES="none"
)
# Two instances of the smallest size. Neither they nor the GPU tell a utilisation.
H200_WITH_MIG = machine("NVIDIA H200:90", "590.48.01", 16384, 16375, "5,16,5,16", MIG=2, WATTS=78)
