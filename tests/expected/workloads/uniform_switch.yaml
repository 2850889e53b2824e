version:         1
kernels:
  - kernel:          uniformSwitch
    file:            uniform_switch.cu
    architecture:    sm_90
    schedule:        dispatch
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
