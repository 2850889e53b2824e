version: 2
kernels:
  - kernel: divergentSwitch
    file: divergent_switch.cu
    architecture: sm_90
    variants:
      - cuts:
          - before: divergentSwitch+6#2
            regroup: queue
          - before: divergentSwitch+7#2
            regroup: queue
          - before: divergentSwitch+8#2
            regroup: queue
          - before: divergentSwitch+9#2
            regroup: queue
          - before: divergentSwitch+10#2
            regroup: queue
