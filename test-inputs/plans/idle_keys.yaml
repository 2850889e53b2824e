# Keys and entries that have no effect, each below the warning that it gets.
version: 1
kernels:
  - kernel: kept
    file: idle_keys.cu
    architecture: sm_90
    schedule: original
    # CHECK: yaml:[[@LINE+1]]:5: warning: 'cuts' is not followed, as the entry keeps the original
    cuts: [{ before: kept+0 }]
    # CHECK: yaml:[[@LINE+1]]:5: warning: 'stages' is not followed
    stages: [{ registers: 64 }]
    # CHECK: yaml:[[@LINE+1]]:5: warning: 'batch' is not followed
    batch: 2
    # CHECK: yaml:[[@LINE+1]]:5: warning: 'least-threads' is not followed
    least-threads: 100
  # CHECK: yaml:[[@LINE+1]]:7: warning: 'skipped' is marked 'ksplit: skip'
  - { kernel: skipped, file: idle_keys.cu, architecture: sm_90, schedule: chain }
  - kernel: counted
    file: idle_keys.cu
    architecture: sm_90
    schedule: chain
    cuts: [{ before: counted+3 }]
    # CHECK: yaml:[[@LINE+1]]:5: warning: 'rounds' is not followed, as the length of its loops is known
    rounds: 3
  # CHECK: yaml:[[@LINE+1]]:7: warning: 'idle_keys.cu' has no kernel 'own<2>'
  - { kernel: own<2>, file: idle_keys.cu, architecture: sm_90, schedule: chain }
  - { kernel: offered<2>, file: idle_keys.cuh, architecture: sm_90, schedule: chain }
  # CHECK: yaml:[[@LINE+1]]:7: warning: 'idle_keys.cuh' has no kernel 'ofered<2>'
  - { kernel: ofered<2>, file: idle_keys.cuh, architecture: sm_90, schedule: chain }
  # CHECK: yaml:[[@LINE+1]]:7: warning: 'idle_keys.cuh' has no kernel 'kept'
  - { kernel: kept, file: idle_keys.cuh, architecture: sm_90, schedule: chain }
  - kernel: own<1>
    # CHECK: yaml:[[@LINE+1]]:5: warning: {{.*}} is not the file's own path from the root
    file: ROOT/idle_keys.cu
    architecture: sm_90
    schedule: chain
