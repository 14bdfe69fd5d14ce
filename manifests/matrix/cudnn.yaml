# cuDNN releases. docs/tables.md describes the keys.
cudnn:
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 7.6.5
    sass: [3.0, 3.5, 5.0, 6.0, 6.1, 7.0, 7.5]
    ptx: [7.0]
    rows:
      - {version: 7.4, cuda: [10.0], from: []}
      - {version: 7.5, cuda: [10.0, 10.1], from: []}
      - {version: 7.6.5, cuda: [9.0, 9.2, 10.0, 10.1, 10.2], from: [conda-forge 9, conda-forge 10]}
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 8.0.5
    sass: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0]
    ptx: [7.0]
    rows:
      - {version: 8.0.5, cuda: [10.1, 10.2, 11.0, 11.1], from: [conda-forge 11]}
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 8.1.0
    sass: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6]
    ptx: [7.0]
    rows:
      - {version: 8.1.0, cuda: [10.2, 11], from: [conda-forge 10, conda-forge 11]}
      - {version: 8.2.1, cuda: [10.2, 11], from: [conda-forge 11]}
      - {version: 8.3.2, cuda: [10.2, 11], from: [conda-forge 11]}
      - {version: 8.4.1, cuda: [10.2, 11], from: [conda-forge 11]}
      - {version: 8.5.0, cuda: [10.2, 11], from: [wheels, nvidia]}
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 8.6.0
    sass: [3.5, 5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 9.0]
    ptx: [7.0]
    rows:
      - {version: 8.6.0, cuda: [10.2, 11], from: [wheels, nvidia]}
      - {version: 8.7.0, cuda: [10.2, 11], from: [wheels, nvidia]}
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 8.9.7
    sass: [5.0, 6.0, 6.1, 7.0, 7.5, 8.0, 8.6, 9.0]
    ptx: [9.0]
    rows:
      - {version: 8.8.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.8.1, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.1, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.2, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.3, cuda: [11, 12], from: [nvidia]}
      - {version: 8.9.4, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.5, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.6, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 8.9.7, cuda: [11, 12], from: [conda-forge 11, conda-forge 12, wheels 12, nvidia]}
      - {version: 9.0.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.1.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.1.1, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.2.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.2.1, cuda: [11, 12], from: [conda-forge 11, wheels, nvidia]}
      - {version: 9.3.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.4.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.5.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.5.1, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.6.0, cuda: [11, 12], from: [wheels, nvidia]}
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 9.10.2
    sass: [5.0, 6.0, 6.1, 7.0, 8.0, 9.0, 10.0, 12.0]
    ptx: [12.0]
    rows:
      - {version: 9.7.0, cuda: [11, 12], from: [wheels, nvidia]}
      - {version: 9.7.1, cuda: [11, 12], from: [conda-forge 11, wheels, nvidia]}
      - {version: 9.8.0, cuda: [11, 12], from: [conda-forge 11, wheels, nvidia]}
      - {version: 9.9.0, cuda: [11, 12], from: [conda-forge 11, wheels, nvidia]}
      - {version: 9.10.0, cuda: [11, 12], from: [wheels, nvidia], caution: has a binary-compatibility fault and JAX refuses it}
      - {version: 9.10.1, cuda: [11, 12], from: [conda-forge 11, wheels, nvidia]}
      - {version: 9.10.2, cuda: [11, 12], from: [conda-forge 12, wheels, nvidia]}
  - source: NVIDIA's support matrices and redistributable indexes; nixpkgs cudnn.nix; code read from 9.20.0
    sass: [7.5, 8.0, 9.0, 10.0, 12.0]
    ptx: [12.0]
    rows:
      - {version: 9.11.0, cuda: [12], from: [wheels, nvidia]}
      - {version: 9.11.1, cuda: [12], from: [wheels, nvidia]}
      - {version: 9.12.0, cuda: [12, 13], from: [conda-forge 13, wheels, nvidia]}
      - {version: 9.13.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.13.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.14.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.15.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.15.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.16.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.17.0, cuda: [12, 13], from: [conda-forge 13, wheels, nvidia]}
      - {version: 9.17.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.18.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.18.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.19.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.19.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.20.0, cuda: [12, 13], from: [conda-forge 13, wheels, nvidia]}
      - {version: 9.21.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.21.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.22.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.23.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.23.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.23.2, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.24.0, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.24.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.25.0, cuda: [12, 13], from: [nvidia], caution: is a preview}
      - {version: 9.25.1, cuda: [12, 13], from: [wheels, nvidia]}
      - {version: 9.26.0, cuda: [12, 13], from: [wheels, nvidia], drivers: {13: 615}}
      - {version: 9.26.1, cuda: [12, 13], from: [wheels, nvidia], drivers: {13: 615}}
      - {version: 9.27.0, cuda: [12, 13], from: [wheels, nvidia], drivers: {13: 615}}
      - {version: 9.28.0, cuda: [12, 13], from: [wheels, nvidia], drivers: {13: 615}}
      - {version: 9.28.1, cuda: [12, 13], from: [wheels, nvidia], drivers: {13: 615}}
      - {version: 9.29.0, cuda: [12, 13], from: [wheels, nvidia], drivers: {13: 615}}
