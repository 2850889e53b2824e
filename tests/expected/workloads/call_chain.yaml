version: 2
kernels:
  - kernel: callChain
    file: call_chain.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: callChain+5
          - before: callChain+6
