version: 2
kernels:
  - kernel: elasticForce
    file: stencil.cu
    architecture: sm_90
    variants:
      - cuts:
          - after: elasticForce+18
            outputs:
              - elasticForce+17
          - after: elasticForce+18
            outputs:
              - elasticForce+18
        stages:
          - { registers: 0, block: 0 }
          - { registers: 64, block: 0 }
          - { registers: 64, block: 0 }
