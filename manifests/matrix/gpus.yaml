# GPUs by compute capability. docs/tables.md describes the keys.
# Capabilities, architectures and CUDA releases: JuliaGPU/CUDA.jl (compatibility.jl) and nixpkgs (cuda-modules).
# Models: huggingface.js (hardware-nvidia.ts) and voidful/gpu-info-api, some by the name of their chip.
# first_driver is the branch of the first CUDA for the chip; a given board may need a later one.
# throttling: the cards whose lowered clock NVIDIA's DCGM excuses (nvvs/src/Allowlist.cpp). It excuses less for the
# Quadros that have a fan, but those have the same names as the passive ones.
# data_centre: the models that NVIDIA sells as data-centre GPUs, for which its CUDA Compatibility guide allows forward compatibility.
# last_driver follows third-party reports. The Jetson rows are here only so that those boards are recognised.
gpus:
  - capability: 3.0
    architecture: Kepler
    first_cuda: 4.2
    last_cuda: 10.2
    first_driver: 295
    last_driver: 470
    models: [GeForce GTX 760, GeForce GTX 770, Quadro K4000]
  - capability: 3.5
    architecture: Kepler
    first_cuda: 5.0
    last_cuda: 11.8
    first_driver: 304
    last_driver: 470
    models: [GeForce GT 710, GeForce GTX 780, GeForce GTX 780 Ti, GeForce GTX TITAN,
             GeForce GTX TITAN Black, Tesla K20, Tesla K40, Quadro K6000]
    data_centre: [Tesla K20, Tesla K40]
  - capability: 3.7
    architecture: Kepler
    first_cuda: 6.5
    last_cuda: 11.8
    first_driver: 340
    last_driver: 470
    models: [Tesla K80]
    throttling: [Tesla K80]
    data_centre: all
  - capability: 5.0
    architecture: Maxwell
    first_cuda: 6.0
    last_cuda: 12.9
    first_driver: 334
    last_driver: 580
    models: [GeForce GTX 750, GeForce GTX 750 Ti, GeForce GTX 850M, GeForce GTX 950M, GeForce GTX 960M,
             Quadro K2200, Quadro K620, GeForce MX110, GeForce MX130, GeForce 940M, GeForce 940MX, Tesla M10]
    data_centre: [Tesla M10]
  - capability: 5.2
    architecture: Maxwell
    first_cuda: 7.0
    last_cuda: 12.9
    first_driver: 343
    last_driver: 580
    models: [GeForce GTX 950, GeForce GTX 960, GeForce GTX 970, GeForce GTX 980, GeForce GTX 980 Ti,
             GeForce GTX TITAN X, GeForce GTX 970M, Tesla M40, Tesla M60, Quadro M4000, Quadro M6000]
    data_centre: [Tesla M40, Tesla M60]
  - capability: 6.0
    architecture: Pascal
    first_cuda: 8.0
    last_cuda: 12.9
    first_driver: 361
    last_driver: 580
    models: [Tesla P100, Quadro GP100]
    data_centre: [Tesla P100]
  - capability: 6.1
    architecture: Pascal
    first_cuda: 8.0
    last_cuda: 12.9
    first_driver: 367
    last_driver: 580
    models: [GeForce GT 1030, GeForce GTX 1050, GeForce GTX 1050 Ti, GeForce GTX 1060, GeForce GTX 1070,
             GeForce GTX 1070 Ti, GeForce GTX 1080, GeForce GTX 1080 Ti, TITAN X (Pascal), TITAN Xp,
             GeForce MX150, GeForce MX250, GeForce MX350, Tesla P4, Tesla P40, Quadro P1000, Quadro P2000,
             Quadro P4000, Quadro P5000, Quadro P6000, Quadro P620, GeForce MX230, GeForce MX330,
             Quadro P400, Quadro P600, Quadro P2200]
    data_centre: [Tesla P4, Tesla P40]
  - capability: 7.0
    architecture: Volta
    first_cuda: 9.0
    last_cuda: 12.9
    first_driver: 384
    last_driver: 580
    models: [TITAN V, Tesla V100, Quadro GV100, Tesla V100S]
    data_centre: [Tesla V100, Tesla V100S]
  - capability: 7.5
    architecture: Turing
    first_cuda: 10.0
    first_driver: 410
    models: [GeForce GTX 1650, GeForce GTX 1650 SUPER, GeForce GTX 1660, GeForce GTX 1660 SUPER,
             GeForce GTX 1660 Ti, GeForce RTX 2060, GeForce RTX 2060 SUPER, GeForce RTX 2070,
             GeForce RTX 2070 SUPER, GeForce RTX 2080, GeForce RTX 2080 SUPER, GeForce RTX 2080 Ti,
             TITAN RTX, GeForce GTX 1650 Laptop, GeForce GTX 1650 Ti, GeForce MX450, GeForce MX550,
             GeForce RTX 2060 Laptop, GeForce RTX 2070 SUPER Laptop, Tesla T4, Quadro RTX 4000,
             Quadro RTX 5000, Quadro RTX 6000, Quadro RTX 8000, T1000, T400, T600, T500, T550, T1200,
             Quadro T2000, Quadro RTX 3000]
    throttling: [Tesla T4, Quadro RTX 6000, Quadro RTX 8000]
    data_centre: [Tesla T4]
  - capability: 8.0
    architecture: Ampere
    first_cuda: 11.0
    first_driver: 450
    models: [A100, A30, A800]
    data_centre: all
  - capability: 8.6
    architecture: Ampere
    first_cuda: 11.1
    first_driver: 455
    models: [GeForce RTX 3050, GeForce RTX 3060, GeForce RTX 3060 Ti, GeForce RTX 3070, GeForce RTX 3070 Ti,
             GeForce RTX 3080, GeForce RTX 3080 Ti, GeForce RTX 3090, GeForce RTX 3090 Ti,
             GeForce RTX 2050 Laptop, GeForce RTX 3050 Laptop, GeForce RTX 3050 Ti Laptop,
             GeForce RTX 3060 Laptop, GeForce RTX 3070 Laptop, GeForce RTX 3070 Ti Laptop,
             GeForce RTX 3080 Laptop, GeForce RTX 3080 Ti Laptop, A10, A10G, A16, A2, A40, RTX A2000,
             RTX A4000, RTX A4500, RTX A5000, RTX A5500, RTX A6000, RTX A2000 Laptop, RTX A3000 Laptop,
             RTX A4000 Laptop, RTX A5000 Laptop, RTX A1000, RTX A500 Laptop, RTX A400, GeForce MX570]
    data_centre: [A10, A10G, A16, A2, A40]
  - capability: 8.9
    architecture: Ada
    first_cuda: 11.8
    first_driver: 520
    models: [GeForce RTX 4060, GeForce RTX 4060 Ti, GeForce RTX 4070, GeForce RTX 4070 SUPER,
             GeForce RTX 4070 Ti, GeForce RTX 4070 Ti SUPER, GeForce RTX 4080, GeForce RTX 4080 SUPER,
             GeForce RTX 4090, GeForce RTX 4090 D, GeForce RTX 4050 Laptop, GeForce RTX 4060 Laptop,
             GeForce RTX 4070 Laptop, GeForce RTX 4080 Laptop, GeForce RTX 4090 Laptop, L20, L4, L40, L40S,
             RTX 2000 Ada, RTX 4000 Ada, RTX 4000 SFF Ada, RTX 4500 Ada, RTX 5000 Ada, RTX 5880 Ada,
             RTX 6000 Ada, RTX 3500 Ada Laptop, RTX 3000 Ada Laptop, RTX 1000 Ada Laptop,
             RTX 500 Ada Laptop, L2]
    data_centre: [L2, L20, L4, L40, L40S]
  - capability: 9.0
    architecture: Hopper
    first_cuda: 11.8
    first_driver: 520
    models: [GH200, H100, H100 NVL, H20, H200, H800]
    with_arm: [GH200]
    data_centre: all
  - capability: 10.0
    architecture: Blackwell
    first_cuda: 12.8
    first_driver: 570
    models: [B200, GB200]
    with_arm: [GB200]
    data_centre: all
  - capability: 10.3
    architecture: Blackwell
    first_cuda: 12.9
    first_driver: 575
    models: [B300, GB300]
    with_arm: [GB300]
    data_centre: all
  - capability: 10.7
    architecture: Rubin
    first_cuda: 13.4
    first_driver: 615
    data_centre: all
  - capability: 12.0
    architecture: Blackwell
    first_cuda: 12.8
    first_driver: 570
    models: [GeForce RTX 5050, GeForce RTX 5060, GeForce RTX 5060 Ti, GeForce RTX 5070, GeForce RTX 5070 Ti,
             GeForce RTX 5080, GeForce RTX 5090, GeForce RTX 5090 D, GeForce RTX 5050 Laptop,
             GeForce RTX 5060 Laptop, GeForce RTX 5070 Laptop, GeForce RTX 5070 Ti Laptop,
             GeForce RTX 5080 Laptop, GeForce RTX 5090 Laptop, RTX PRO 2000 Blackwell,
             RTX PRO 4000 Blackwell, RTX PRO 4000 Blackwell SFF, RTX PRO 4500 Blackwell,
             RTX PRO 5000 Blackwell, RTX PRO 6000 Blackwell, RTX PRO 6000 Blackwell Max-Q, RTX 6000D,
             RTX PRO 500, RTX PRO 1000, RTX PRO 2000, RTX PRO 3000, RTX PRO 4000, RTX PRO 4500, RTX PRO 5000,
             RTX PRO 6000]
  - capability: 12.1
    architecture: Blackwell
    first_cuda: 12.9
    first_driver: 575
    models: [GB10]
    with_arm: [GB10]
  - {capability: 5.3, architecture: Maxwell, jetson: true, models: [Jetson Nano, Jetson TX1]}
  - {capability: 6.2, architecture: Pascal, jetson: true, models: [Jetson TX2]}
  - {capability: 7.2, architecture: Volta, jetson: true, models: [Jetson AGX Xavier, Jetson Xavier NX, Xavier]}
  - {capability: 8.7, architecture: Ampere, jetson: true, models: [Jetson, Jetson AGX Orin, Jetson Orin NX, Jetson Orin Nano, Orin]}
  - {capability: 11.0, architecture: Blackwell, jetson: true, models: [Jetson AGX Thor, Jetson Thor, Thor]}
