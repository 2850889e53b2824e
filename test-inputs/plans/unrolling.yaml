version: 2
kernels:
  - kernel: nested
    file: plans/unrolling.cu
    architecture: sm_90
    variants:
      - unrolled: [nested+6, nested+7, nested+9/sumOf+2]
  - kernel: aroundCut
    file: plans/unrolling.cu
    architecture: sm_90
    variants:
      - unrolled: [aroundCut+5, aroundCut+8]
        cuts: [{ before: aroundCut+8 }]
