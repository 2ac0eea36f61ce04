# Less urgent blocks get in at every kernel boundary. Ten 20 us kernels take 2 ms, not 0.22 ms.
name: kernel-boundaries
platform: h100
policy: streams
tasks:
  - name: urgent
    period: 5ms
    offset: 100us
    priority: 2
    stages:
      - &step {kernel: k0, wcet: 20us, load: timed, blocks: 264, threads: 1024, block_time: 20us,
               shared_memory: 0B, registers: 18}
      - {<<: *step, kernel: k1}
      - {<<: *step, kernel: k2}
      - {<<: *step, kernel: k3}
      - {<<: *step, kernel: k4}
      - {<<: *step, kernel: k5}
      - {<<: *step, kernel: k6}
      - {<<: *step, kernel: k7}
      - {<<: *step, kernel: k8}
      - {<<: *step, kernel: k9}
  - name: bulk
    period: 40ms
    priority: 1
    stages:
      - {kernel: flood, wcet: 10ms, load: timed, blocks: 13200, threads: 1024, block_time: 200us,
         shared_memory: 0B, registers: 18}
