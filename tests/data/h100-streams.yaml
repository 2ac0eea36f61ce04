# Recorded on an H100 for two seconds each. h100-streams.jsonl has what their jobs took.
---
name: streams-timed-00
platform: h100
policy: streams
tasks:
  - name: t0
    period: 2188us
    priority: 4
    jitter: 26.8us
    stages:
      - {kernel: k0, wcet: 37.9us, bcet: 37.7us, load: timed, blocks: 1503, threads: 256, block_time: 18.7us, shared_memory: 16KiB, registers: 18}
      - {kernel: k1, wcet: 31.6us, bcet: 31.4us, load: timed, blocks: 39, threads: 768, block_time: 31.5us, shared_memory: 48KiB, registers: 18}
      - {kernel: k2, wcet: 26.5us, bcet: 26.4us, load: timed, blocks: 122, threads: 64, block_time: 26.4us, shared_memory: 100KiB, registers: 18}
  - name: t1
    period: 4045us
    priority: 3
    jitter: 38.2us
    stages:
      - {kernel: k0, wcet: 36.9us, bcet: 36.8us, load: timed, blocks: 616, threads: 256, block_time: 36.7us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 20.9us, bcet: 20.8us, load: timed, blocks: 50, threads: 768, block_time: 20.8us, shared_memory: 100KiB, registers: 18}
      - {kernel: k2, wcet: 26.8us, bcet: 26.6us, load: timed, blocks: 79, threads: 1024, block_time: 26.7us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 20us, bcet: 19.9us, load: timed, blocks: 24, threads: 512, block_time: 19.9us, shared_memory: 0KiB, registers: 18}
      - {kernel: k4, wcet: 63us, bcet: 62.8us, load: timed, blocks: 789, threads: 128, block_time: 62.8us, shared_memory: 16KiB, registers: 18}
  - name: t2
    period: 7647us
    priority: 2
    jitter: 47us
    stages:
      - {kernel: k0, wcet: 242.1us, bcet: 241.9us, load: timed, blocks: 1518, threads: 512, block_time: 80.5us, shared_memory: 48KiB, registers: 18}
      - {kernel: k1, wcet: 876.2us, bcet: 870.1us, load: timed, blocks: 44317, threads: 64, block_time: 81.6us, shared_memory: 0KiB, registers: 18}
  - name: t3
    period: 13012us
    priority: 0
    jitter: 54.3us
    stages:
      - {kernel: k0, wcet: 248.6us, bcet: 248.3us, load: timed, blocks: 3270, threads: 256, block_time: 61.9us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 544.5us, bcet: 544.3us, load: timed, blocks: 2176, threads: 768, block_time: 60.3us, shared_memory: 0KiB, registers: 18}
---
name: streams-timed-04
platform: h100
policy: streams
tasks:
  - name: t0
    period: 3747us
    priority: 2
    jitter: 21us
    stages:
      - {kernel: k0, wcet: 380us, bcet: 379.8us, load: timed, blocks: 753, threads: 768, block_time: 126.4us, shared_memory: 100KiB, registers: 18}
      - {kernel: k1, wcet: 156.5us, bcet: 156.3us, load: timed, blocks: 763, threads: 256, block_time: 51.9us, shared_memory: 100KiB, registers: 18}
  - name: t1
    period: 3994us
    priority: 2
    jitter: 37.5us
    stages:
      - {kernel: k0, wcet: 26.3us, bcet: 26.2us, load: timed, blocks: 31, threads: 1024, block_time: 26.2us, shared_memory: 48KiB, registers: 18}
      - {kernel: k1, wcet: 52.4us, bcet: 52.2us, load: timed, blocks: 5739, threads: 128, block_time: 17us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 76us, bcet: 75.8us, load: timed, blocks: 743, threads: 768, block_time: 25.1us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 31.1us, bcet: 30.9us, load: timed, blocks: 2036, threads: 256, block_time: 15.1us, shared_memory: 0KiB, registers: 18}
      - {kernel: k4, wcet: 34.6us, bcet: 34.5us, load: timed, blocks: 385, threads: 256, block_time: 34.5us, shared_memory: 16KiB, registers: 18}
  - name: t2
    period: 6820us
    priority: 1
    jitter: 52.7us
    stages:
      - {kernel: k0, wcet: 321us, bcet: 320.8us, load: timed, blocks: 6302, threads: 512, block_time: 26.5us, shared_memory: 16KiB, registers: 18}
      - {kernel: k1, wcet: 166.7us, bcet: 166.5us, load: timed, blocks: 820, threads: 1024, block_time: 41.5us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 92.9us, bcet: 92.7us, load: timed, blocks: 1525, threads: 768, block_time: 15.2us, shared_memory: 16KiB, registers: 18}
      - {kernel: k3, wcet: 364.8us, bcet: 364.6us, load: timed, blocks: 4375, threads: 512, block_time: 40.4us, shared_memory: 0KiB, registers: 18}
  - name: t3
    period: 7814us
    priority: 1
    jitter: 57.3us
    stages:
      - {kernel: k0, wcet: 418.1us, bcet: 417.9us, load: timed, blocks: 888, threads: 768, block_time: 104.3us, shared_memory: 0KiB, registers: 18}
  - name: t4
    period: 11694us
    priority: 0
    jitter: 75.6us
    stages:
      - {kernel: k0, wcet: 452.8us, bcet: 452.7us, load: timed, blocks: 12963, threads: 64, block_time: 56.4us, shared_memory: 16KiB, registers: 18}
      - {kernel: k1, wcet: 254.8us, bcet: 254.6us, load: timed, blocks: 1722, threads: 1024, block_time: 36.2us, shared_memory: 100KiB, registers: 18}
      - {kernel: k2, wcet: 111.1us, bcet: 110.9us, load: timed, blocks: 4433, threads: 128, block_time: 36.8us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 234.4us, bcet: 234.2us, load: timed, blocks: 2304, threads: 1024, block_time: 25.8us, shared_memory: 0KiB, registers: 18}
  - name: t5
    period: 13417us
    priority: 0
    jitter: 88us
    stages:
      - {kernel: k0, wcet: 899.6us, bcet: 899.3us, load: timed, blocks: 1758, threads: 256, block_time: 224.7us, shared_memory: 48KiB, registers: 18}
      - {kernel: k1, wcet: 509.6us, bcet: 509.5us, load: timed, blocks: 2965, threads: 128, block_time: 254.5us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 1057.2us, bcet: 1046us, load: timed, blocks: 18940, threads: 64, block_time: 209.6us, shared_memory: 0KiB, registers: 18}
---
name: streams-timed-16
platform: h100
policy: streams
tasks:
  - name: t0
    period: 3297us
    priority: 1
    jitter: 17.2us
    stages:
      - {kernel: k0, wcet: 255.5us, bcet: 255.2us, load: timed, blocks: 2464, threads: 256, block_time: 25.4us, shared_memory: 100KiB, registers: 18}
      - {kernel: k1, wcet: 683.4us, bcet: 683.2us, load: timed, blocks: 2029, threads: 768, block_time: 85.2us, shared_memory: 0KiB, registers: 18}
  - name: t1
    period: 18589us
    priority: 0
    jitter: 35.2us
    stages:
      - {kernel: k0, wcet: 1195.4us, bcet: 1195.2us, load: timed, blocks: 2549, threads: 1024, block_time: 119.3us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 1790.3us, bcet: 1779.3us, load: timed, blocks: 33362, threads: 64, block_time: 220us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 1530us, bcet: 1529.8us, load: timed, blocks: 1166, threads: 1024, block_time: 305.8us, shared_memory: 100KiB, registers: 18}
      - {kernel: k3, wcet: 1653.1us, bcet: 1652.8us, load: timed, blocks: 11888, threads: 256, block_time: 137.6us, shared_memory: 0KiB, registers: 18}
---
name: streams-narrow-01
platform: h100
policy: streams
tasks:
  - name: t0
    period: 3055us
    priority: 5
    jitter: 13.1us
    stages:
      - {kernel: k0, wcet: 873us, bcet: 872.9us, load: timed, blocks: 1, threads: 256, block_time: 873us, shared_memory: 0KiB, registers: 18}
  - name: t1
    period: 3841us
    priority: 4
    jitter: 36.6us
    stages:
      - {kernel: k0, wcet: 116us, bcet: 115.8us, load: timed, blocks: 64, threads: 128, block_time: 115.9us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 76.3us, bcet: 76.2us, load: timed, blocks: 1, threads: 256, block_time: 76.3us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 336.5us, bcet: 336.4us, load: timed, blocks: 4, threads: 256, block_time: 336.4us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 217us, bcet: 216.9us, load: timed, blocks: 16, threads: 256, block_time: 216.9us, shared_memory: 0KiB, registers: 18}
  - name: t2
    period: 6663us
    priority: 3
    jitter: 43.7us
    stages:
      - {kernel: k0, wcet: 662.3us, bcet: 662.2us, load: timed, blocks: 16, threads: 256, block_time: 662.2us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 960.6us, bcet: 960.5us, load: timed, blocks: 32, threads: 64, block_time: 960.5us, shared_memory: 0KiB, registers: 18}
  - name: t3
    period: 13054us
    priority: 2
    jitter: 61.2us
    stages:
      - {kernel: k0, wcet: 756.6us, bcet: 756.4us, load: timed, blocks: 4, threads: 256, block_time: 756.5us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 1095.8us, bcet: 1095.6us, load: timed, blocks: 64, threads: 128, block_time: 1095.7us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 2021.1us, bcet: 2021us, load: timed, blocks: 16, threads: 64, block_time: 2021us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 676.8us, bcet: 676.7us, load: timed, blocks: 1, threads: 256, block_time: 676.8us, shared_memory: 0KiB, registers: 18}
  - name: t4
    period: 14213us
    priority: 1
    jitter: 82.9us
    stages:
      - {kernel: k0, wcet: 881us, bcet: 880.9us, load: timed, blocks: 1, threads: 128, block_time: 881us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 549.4us, bcet: 549.2us, load: timed, blocks: 64, threads: 256, block_time: 549.3us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 843.6us, bcet: 843.5us, load: timed, blocks: 4, threads: 256, block_time: 843.5us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 1064us, bcet: 1064us, load: timed, blocks: 1, threads: 256, block_time: 1064us, shared_memory: 0KiB, registers: 18}
      - {kernel: k4, wcet: 1108us, bcet: 1107.8us, load: timed, blocks: 64, threads: 64, block_time: 1107.9us, shared_memory: 0KiB, registers: 18}
  - name: t5
    period: 29405us
    priority: 0
    jitter: 106us
    stages:
      - {kernel: k0, wcet: 1401.1us, bcet: 1401us, load: timed, blocks: 1, threads: 256, block_time: 1401.1us, shared_memory: 0KiB, registers: 18}
      - {kernel: k1, wcet: 1442.9us, bcet: 1442.8us, load: timed, blocks: 1, threads: 128, block_time: 1442.9us, shared_memory: 0KiB, registers: 18}
      - {kernel: k2, wcet: 2116.5us, bcet: 2116.4us, load: timed, blocks: 32, threads: 128, block_time: 2116.4us, shared_memory: 0KiB, registers: 18}
      - {kernel: k3, wcet: 1455us, bcet: 1454.9us, load: timed, blocks: 32, threads: 64, block_time: 1454.9us, shared_memory: 0KiB, registers: 18}
      - {kernel: k4, wcet: 597.1us, bcet: 596.9us, load: timed, blocks: 32, threads: 64, block_time: 597us, shared_memory: 0KiB, registers: 18}
---
name: streams-real-00
platform: h100
policy: streams
tasks:
  - name: t0
    period: 2049us
    priority: 5
    jitter: 21us
    stages:
      - {kernel: k0, wcet: 404.7us, bcet: 404us, load: compute, blocks: 1056, threads: 128, block_time: 404.6us, shared_memory: 0KiB, registers: 15}
  - name: t1
    period: 7280us
    priority: 3
    jitter: 29.3us
    stages:
      - {kernel: k0, wcet: 98.3us, bcet: 96.7us, load: memory, blocks: 264, threads: 1024, block_time: 98.2us, shared_memory: 0KiB, registers: 14}
      - {kernel: k1, wcet: 98.9us, bcet: 93.6us, load: memory, blocks: 1056, threads: 256, block_time: 98.7us, shared_memory: 0KiB, registers: 14}
      - {kernel: k2, wcet: 139.1us, bcet: 138.4us, load: compute, blocks: 2112, threads: 256, block_time: 73.7us, shared_memory: 0KiB, registers: 15}
      - {kernel: k3, wcet: 153.8us, bcet: 151.1us, load: memory, blocks: 7392, threads: 256, block_time: 35.8us, shared_memory: 0KiB, registers: 14}
  - name: t2
    period: 18797us
    priority: 2
    jitter: 43us
    stages:
      - {kernel: k0, wcet: 1051.2us, bcet: 1050.7us, load: compute, blocks: 792, threads: 1024, block_time: 373.5us, shared_memory: 0KiB, registers: 15}
      - {kernel: k1, wcet: 460us, bcet: 456.2us, load: memory, blocks: 1584, threads: 512, block_time: 165.4us, shared_memory: 0KiB, registers: 14}
      - {kernel: k2, wcet: 544us, bcet: 543.5us, load: compute, blocks: 10560, threads: 128, block_time: 117.6us, shared_memory: 0KiB, registers: 15}
  - name: t3
    period: 25765us
    priority: 1
    jitter: 49us
    stages:
      - {kernel: k0, wcet: 2157us, bcet: 2150.6us, load: compute, blocks: 1056, threads: 1024, block_time: 574.9us, shared_memory: 0KiB, registers: 15}
---
name: streams-real-03
platform: h100
policy: streams
tasks:
  - name: t0
    period: 1655us
    priority: 5
    jitter: 24.4us
    stages:
      - {kernel: k0, wcet: 79.7us, bcet: 77.2us, load: memory, blocks: 1056, threads: 256, block_time: 79.6us, shared_memory: 0KiB, registers: 14}
  - name: t1
    period: 2594us
    priority: 4
    jitter: 31.6us
    stages:
      - {kernel: k0, wcet: 60us, bcet: 59.6us, load: compute, blocks: 264, threads: 512, block_time: 59.9us, shared_memory: 0KiB, registers: 15}
      - {kernel: k1, wcet: 42.3us, bcet: 42us, load: compute, blocks: 264, threads: 1024, block_time: 42.2us, shared_memory: 0KiB, registers: 15}
      - {kernel: k2, wcet: 26.8us, bcet: 26.4us, load: compute, blocks: 1056, threads: 256, block_time: 26.4us, shared_memory: 0KiB, registers: 15}
      - {kernel: k3, wcet: 34.8us, bcet: 34.4us, load: compute, blocks: 1056, threads: 256, block_time: 34.4us, shared_memory: 0KiB, registers: 15}
  - name: t2
    period: 14486us
    priority: 2
    jitter: 46.2us
    stages:
      - {kernel: k0, wcet: 217.5us, bcet: 217.1us, load: compute, blocks: 1056, threads: 1024, block_time: 58.8us, shared_memory: 0KiB, registers: 15}
      - {kernel: k1, wcet: 230.2us, bcet: 229.8us, load: compute, blocks: 1584, threads: 1024, block_time: 41.8us, shared_memory: 0KiB, registers: 15}
      - {kernel: k2, wcet: 146.8us, bcet: 146us, load: compute, blocks: 14784, threads: 128, block_time: 23.7us, shared_memory: 0KiB, registers: 15}
  - name: t3
    period: 20241us
    priority: 1
    jitter: 52.3us
    stages:
      - {kernel: k0, wcet: 2179.1us, bcet: 2172.7us, load: compute, blocks: 2112, threads: 512, block_time: 573.7us, shared_memory: 0KiB, registers: 15}
---
name: streams-real-10
platform: h100
policy: streams
tasks:
  - name: t0
    period: 3174us
    priority: 2
    jitter: 18.9us
    stages:
      - {kernel: k0, wcet: 743.6us, bcet: 743us, load: compute, blocks: 1056, threads: 1024, block_time: 198.6us, shared_memory: 0KiB, registers: 15}
  - name: t1
    period: 10260us
    priority: 1
    jitter: 36.4us
    stages:
      - {kernel: k0, wcet: 285.4us, bcet: 285us, load: compute, blocks: 792, threads: 1024, block_time: 102us, shared_memory: 0KiB, registers: 15}
      - {kernel: k1, wcet: 128.4us, bcet: 126.4us, load: memory, blocks: 12672, threads: 128, block_time: 39.3us, shared_memory: 0KiB, registers: 14}
      - {kernel: k2, wcet: 105us, bcet: 104.5us, load: compute, blocks: 2112, threads: 512, block_time: 28.6us, shared_memory: 0KiB, registers: 15}
      - {kernel: k3, wcet: 117.7us, bcet: 117.3us, load: compute, blocks: 264, threads: 512, block_time: 117.6us, shared_memory: 0KiB, registers: 15}
      - {kernel: k4, wcet: 66.1us, bcet: 62.4us, load: memory, blocks: 2112, threads: 256, block_time: 39us, shared_memory: 0KiB, registers: 14}
  - name: t2
    period: 18242us
    priority: 0
    jitter: 51.1us
    stages:
      - {kernel: k0, wcet: 675us, bcet: 670.5us, load: memory, blocks: 528, threads: 1024, block_time: 352.5us, shared_memory: 0KiB, registers: 14}
      - {kernel: k1, wcet: 681.4us, bcet: 674.5us, load: memory, blocks: 14784, threads: 128, block_time: 126.9us, shared_memory: 0KiB, registers: 14}
