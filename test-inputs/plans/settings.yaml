version: 1
kernels:
  - kernel: outlined
    file: settings.cu
    architecture: sm_90
    schedule: chain
    noinline: ['outlined+2#2', outlined+4, outlined+5]
    stages: [{ block: 512, registers: 128 }]
  - kernel: chained
    file: settings.cu
    architecture: sm_90
    schedule: chain
    cuts: [{ before: chained+3 }]
    batch: 4
    stages: [{ registers: 64, spill-to-shared: 40 }, { block: 512 }]
  - kernel: dispatched
    file: settings.cu
    architecture: sm_90
    schedule: dispatch
    stages: [{ block: 256 }]
