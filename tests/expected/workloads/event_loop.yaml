version:         1
kernels:
  - kernel:          eventLoop
    file:            event_loop.cu
    architecture:    sm_90
    schedule:        queue
    cuts:
      - before:          'eventLoop+12'
      - after:           'eventLoop+12'
    stages:
      - { registers: 0, block: 256 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
      - { registers: 0, block: 128 }
