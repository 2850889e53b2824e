version:         1
kernels:
  - kernel:          divergentSwitch
    file:            divergent_switch.cu
    architecture:    sm_90
    schedule:        queue
    cuts:
      - before:          'divergentSwitch+6#2'
      - before:          'divergentSwitch+7#2'
      - before:          'divergentSwitch+8#2'
      - before:          'divergentSwitch+9#2'
      - before:          'divergentSwitch+10#2'
    stages:
      - { registers: 0, block: 256 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
