version: 1
kernels:
  - kernel: local
    file: plans/namesakes.cu
    architecture: sm_90
    schedule: chain
    stages: [{ block: 128 }]
  - kernel: parameters
    file: plans/namesakes.cu
    architecture: sm_90
    schedule: queue
    cuts: [{ before: parameters+3 }]
  - kernel: constant<9>
    file: plans/namesakes.cu
    architecture: sm_90
    schedule: chain
    stages: [{ block: 128 }]
  - kernel: caller
    file: plans/namesakes.cu
    architecture: sm_90
    schedule: chain
    cuts: [{ before: caller+4/scale+2 }]
    batch: 2
