# Running blocks are never evicted. The urgent kernel takes 20 us, and waits for up to 5 ms.
name: long-blocks
platform: h100
policy: streams
tasks:
  - name: urgent
    period: 7ms
    offset: 100us
    priority: 2
    stages:
      - {kernel: brief, wcet: 20us, load: timed, blocks: 132, threads: 256, block_time: 20us,
         shared_memory: 0B, registers: 18}
  - name: bulk
    period: 40ms
    priority: 1
    stages:
      - {kernel: long, wcet: 10ms, load: timed, blocks: 528, threads: 1024, block_time: 5ms,
         shared_memory: 0B, registers: 18}
