version: 2
kernels:
  - kernel: climbs
    file: plans/common_arrays.cu
    architecture: sm_90
    variants:
      - team:
          lanes: 6
          loops: [climbs+12/shuffle+3, climbs+12/shuffle+5, climbs+15, climbs+19, climbs+23]
          arrays: [climbs+4, climbs+5, climbs+12/shuffle+1]
  - kernel: corners
    file: plans/common_arrays.cu
    architecture: sm_90
    variants:
      - assume: out % 16 == 0
