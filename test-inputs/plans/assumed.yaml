version: 2
kernels:
  - kernel: layered
    file: plans/assumed.cu
    architecture: sm_90
    variants:
      - assume: layers == 3 && model.order == -2 && model.damps == true && model.scheme == 0
      - assume: layers == 4
  - kernel: countsDown
    file: plans/assumed.cu
    architecture: sm_90
    variants:
      - assume: steps == 7
        cuts: [{ before: countsDown+6, regroup: sort, by: [trips], local: true }]
      - cuts: [{ before: countsDown+6, regroup: sort, by: [trips], bins: 2 }]
