# Small grids truly run together. One at a time these need 190% of the GPU, and all are on time.
name: side-by-side
platform: h100
policy: streams
tasks:
  - name: filter
    period: 2ms
    stages:
      - {kernel: update, wcet: 1.2ms, load: compute, blocks: 4, threads: 128,
         shared_memory: 0B, registers: 32}
  - name: planner
    period: 10ms
    stages:
      - {kernel: search, wcet: 7ms, load: compute, blocks: 64, threads: 256,
         shared_memory: 0B, registers: 32}
  - name: tracker
    period: 5ms
    stages:
      - {kernel: match, wcet: 3ms, load: compute, blocks: 32, threads: 256,
         shared_memory: 0B, registers: 32}
