# Written by `ksplit tune`, and followed by `ksplit split`. It may be edited.
---
version:         1
kernels:
  - kernel:          constructs
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     57a30df4799e7c9a
    schedule:        chain
    cuts:
      - before:          'constructs+4'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
  - kernel:          crowded
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     22c835a40316bed0
    schedule:        chain
    cuts:
      - before:          'crowded+4'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
  - kernel:          destroys
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     dd5039ceeab19928
    schedule:        chain
    cuts:
      - before:          'destroys+4'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
  - kernel:          folds
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     93cd38e4689787be
    schedule:        chain
    cuts:
      - before:          'folds+4'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
  - kernel:          maps
    file:            kernels.cu
    architecture:    sm_90
    fingerprint:     5e532c450101f642
    schedule:        chain
    cuts:
      - before:          'maps+4'
    stages:
      - { registers: 0, block: 0 }
      - { registers: 0, block: 0 }
...
