version:         1
kernels:
  - kernel:          tracePaths
    file:            path_tracer.cu
    architecture:    sm_90
    schedule:        queue
    cuts:
      - before:          'tracePaths+30'
      - after:           'tracePaths+31'
    stages:
      - { registers: 0, block: 256 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
