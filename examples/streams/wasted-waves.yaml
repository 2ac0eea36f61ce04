# A busy GPU need not be a working one. Each `most` leaves room for one of bulk's blocks on every
# SM; each `split` then waits for those to end, since it needs the SM's shared memory set aside.
# The set takes nearly twice the sum of its kernels' times alone.
name: wasted-waves
platform: h100
policy: streams
tasks:
  - name: first
    period: 60ms
    priority: 3
    stages: &chain
      - &most {kernel: most0, wcet: 40us, load: timed, blocks: 396, threads: 640, block_time: 40us,
               shared_memory: 0B, registers: 18}
      - &split {kernel: split0, wcet: 20us, load: timed, blocks: 132, threads: 1024,
                block_time: 20us, shared_memory: 200KiB, registers: 18}
      - {<<: *most, kernel: most1}
      - {<<: *split, kernel: split1}
      - {<<: *most, kernel: most2}
      - {<<: *split, kernel: split2}
      - {<<: *most, kernel: most3}
      - {<<: *split, kernel: split3}
  - {name: second, period: 60ms, offset: 20us, priority: 3, stages: *chain}
  - name: bulk
    period: 60ms
    offset: 10us
    priority: 1
    stages:
      - {kernel: wave, wcet: 1ms, load: timed, blocks: 2112, threads: 128, block_time: 1ms,
         shared_memory: 0B, registers: 18}
