version: 2
kernels:
  - kernel: inCallees
    file: plans/tables.cu
    architecture: sm_90
    variants:
      - static: [monthLength/plain, monthLength/leap, centimetres/factors, weight/weights,
                 narrowed/bytes, narrowed/digits, definedLater/primes]
        stages: [{ registers: 64 }]
  - kernel: overCuts
    file: plans/tables.cu
    architecture: sm_90
    variants:
      - static: [overCuts/scales, overCuts/shifts]
        cuts: [{ before: overCuts+8 }, { before: overCuts+14 }]
  - kernel: inExpandedCallee
    file: plans/tables.cu
    architecture: sm_90
    variants:
      - static: [blend/parts, monthLength/plain]
        cuts: [{ before: inExpandedCallee+4/blend+4, regroup: queue }]
  - kernel: inVariants<double>
    file: plans/tables.cu
    architecture: sm_90
    variants:
      - without: [inVariants+8]
        static: [inVariants/signs, monthLength/plain]
      - static: [monthLength/leap]
