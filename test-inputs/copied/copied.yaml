version: 2
kernels:
  - kernel: respond
    file: copied/main.cu
    architecture: sm_90
    variants:
      - copied: [response]
  - kernel: steer
    file: copied/main.cu
    architecture: sm_90
    variants:
      - copied: [shortened, length, response]
        cuts: [{ before: steer+5 }]
