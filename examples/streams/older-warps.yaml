# Room on an SM is not progress. The urgent kernel starts at once, beside older blocks, and then
# crawls until they end: 90 us become nearly 5 ms.
name: older-warps
platform: h100
policy: streams
tasks:
  - name: urgent
    period: 7ms
    offset: 200us
    priority: 2
    stages:
      - {kernel: brief, wcet: 90us, load: compute, blocks: 132, threads: 512, block_time: 90us,
         shared_memory: 0B, registers: 15}
  - name: bulk
    period: 40ms
    priority: 1
    stages:
      - {kernel: long, wcet: 4900us, load: compute, blocks: 396, threads: 512, block_time: 4900us,
         shared_memory: 0B, registers: 15}
