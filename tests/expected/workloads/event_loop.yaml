version: 2
kernels:
  - kernel: eventLoop
    file: event_loop.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: eventLoop+12
            regroup: queue
          - after: eventLoop+12
            regroup: queue
