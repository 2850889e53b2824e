version: 2
kernels:
  - kernel: cellStep
    file: cell_step.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: cellStep+29
          - before: cellStep+32
