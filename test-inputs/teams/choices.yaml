version: 2
kernels:
  - kernel: ragged
    file: choices.cu
    architecture: sm_90
    variants:
      - most-threads: 40
        team: {lanes: 5, loops: [ragged+2]}
