# A plan for workloads/call_chain.cu. Its figures are made up.
version: 1
kernels:
  - kernel: callChain
    file: call_chain.cu
    architecture: sm_90
    schedule: chain
    cuts:
      - before: callChain+5
    stages:
      - { registers: 0, block: 256 }
      - { registers: 168, block: 0 }
    least-threads: 777
    measured: { device: a GPU, threads: 1000, original-ms: 2, ms: 1 }
