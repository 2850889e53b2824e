version:         1
kernels:
  - kernel:          callChain
    file:            call_chain.cu
    architecture:    sm_90
    schedule:        chain
    cuts:
      - before:          'callChain+5'
      - before:          'callChain+6'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
