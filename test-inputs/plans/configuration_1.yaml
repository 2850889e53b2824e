# Every key of version 1 of the .ksplit file.
version: 1
root: .
build-folder: build
plan: ksplit.plan.yaml
target: app
nvcc-flags: [-O3, -arch=sm_90]
kernels: ['solve*']
force: false
adaptive: false
block-size: 128
max-registers: 128
slice-blocks: 0
slice-iterations: 0
jobs: 4
quiet: false
warnings-as-errors: stale
args: ''
build: make
run: ./app
timeout: 60
budget: 600
