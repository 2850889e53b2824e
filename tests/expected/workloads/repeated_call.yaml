version: 2
kernels:
  - kernel: repeatedCall
    file: repeated_call.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: repeatedCall+7
