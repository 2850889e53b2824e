version: 2
kernels:
  - kernel: fedLater
    file: plans/fed_later.cu
    architecture: sm_90
    variants:
      - cuts: [{before: fedLater+8}, {before: fedLater+10, regroup: queue}, {before: fedLater+12}]
        stages: [{}, {}, {}, {block: 32}]
