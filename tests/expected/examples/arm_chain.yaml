version: 2
kernels:
  - kernel: advance
    file: arm_chain.cu
    architecture: sm_90
    variants:
      - without: [advance+7]
        stages: [{ block: 256 }]
      - without: [advance+5]
        cuts:
          - before: advance+8
          - before: advance+9
        stages:
          - { registers: 0 }
          - { registers: 168 }
          - { registers: 0 }
