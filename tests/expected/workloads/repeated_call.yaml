version:         1
kernels:
  - kernel:          repeatedCall
    file:            repeated_call.cu
    architecture:    sm_90
    schedule:        chain
    cuts:
      - before:          'repeatedCall+7'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
