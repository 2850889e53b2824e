version:         1
kernels:
  - kernel:          sharedTile
    file:            shared_tile.cu
    architecture:    sm_90
    schedule:        chain
    cuts:
      - before:          'sharedTile+5'
      - before:          'sharedTile+6'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
