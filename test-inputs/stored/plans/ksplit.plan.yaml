# Written by `ksplit tune`, and followed by `ksplit split`. It may be edited.
---
version:         1
kernels:
  - kernel:          'chained<6>'
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     2ef26a12419894d1
    schedule:        chain
    cuts:
      - before:          'chained+5'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
  - kernel:          decided
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     abfbc623402eed39
    schedule:        device-dispatch
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
  - kernel:          dispatched
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     70a70fa0b516dbc3
    schedule:        dispatch
    stages:
      - { registers: 0, block: 0 }
  - kernel:          kept
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     cef165f1f3289d37
    schedule:        original
  - kernel:          queued
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     a1d02b33bf74ed7c
    schedule:        queue
    cuts:
      - before:          'queued+4'
    rounds:          3
    least-threads:   1469
  - kernel:          tiled
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     bfaaf6f1b5cc4320
    schedule:        chain
    cuts:
      - before:          'tiled+5'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
...
