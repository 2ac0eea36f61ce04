# Only the kernel at the head of the queue places blocks. `small` would fit at once, on SMs that
# are mostly empty, but waits until `wide`, which is short of shared memory, has placed them all.
name: head-first
platform: h100
policy: streams
tasks:
  - name: wide
    period: 40ms
    priority: 1
    stages:
      - {kernel: tiles, wcet: 5ms, load: timed, blocks: 3300, threads: 256, block_time: 200us,
         shared_memory: 200KiB, registers: 18}
  - name: small
    period: 7ms
    offset: 500us
    priority: 1
    stages:
      - {kernel: brief, wcet: 20us, load: timed, blocks: 132, threads: 256, block_time: 20us,
         shared_memory: 0B, registers: 18}
