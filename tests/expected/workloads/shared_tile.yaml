version: 2
kernels:
  - kernel: sharedTile
    file: shared_tile.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: sharedTile+5
          - before: sharedTile+6
