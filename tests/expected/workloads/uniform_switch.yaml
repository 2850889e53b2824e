version: 2
kernels:
  - kernel: uniformSwitch
    file: uniform_switch.cu
    architecture: sm_90
    variants:
      - without: [uniformSwitch+10, uniformSwitch+13]
      - without: [uniformSwitch+7, uniformSwitch+13]
