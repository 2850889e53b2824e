version:         1
kernels:
  - kernel:          cellStep
    file:            cell_step.cu
    architecture:    sm_90
    schedule:        chain
    cuts:
      - before:          'cellStep+29'
      - before:          'cellStep+32'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
