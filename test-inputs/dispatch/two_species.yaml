version: 2
kernels:
  - kernel: step
    file: two_species.cu
    architecture: sm_90
    variants:
      - cuts: [{before: step+7, regroup: queue}]
