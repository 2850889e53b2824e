version: 2
kernels:
  - kernel: tracePaths
    file: path_tracer.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: tracePaths+30
            regroup: queue
          - after: tracePaths+31
            regroup: queue
