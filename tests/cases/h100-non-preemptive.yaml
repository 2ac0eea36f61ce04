---
name: non-preemptive-00
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: non-preemptive
tasks:
  - name: t0
    period: 4638us
    priority: 5
    stages:
      - {kernel: k0, wcet: 124.9us, bcet: 122us, load: memory}
      - {kernel: k1, wcet: 81.9us, bcet: 81.5us, load: compute}
      - {kernel: k2, wcet: 136.5us, bcet: 133.6us, load: memory}
      - {kernel: k3, wcet: 66.2us, bcet: 65.8us, load: compute}
      - {kernel: k4, wcet: 179us, bcet: 178.6us, load: compute}
  - name: t1
    period: 16186us
    priority: 3
    stages:
      - {kernel: k0, wcet: 2553.2us, bcet: 2545.6us, load: compute}
  - name: t2
    period: 26793us
    priority: 0
    stages:
      - {kernel: k0, wcet: 676.3us, bcet: 669.3us, load: memory}
---
name: non-preemptive-04
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: non-preemptive
tasks:
  - name: t0
    period: 4329us
    priority: 5
    stages:
      - {kernel: k0, wcet: 312.8us, bcet: 307.2us, load: memory}
      - {kernel: k1, wcet: 413.3us, bcet: 412.8us, load: compute}
  - name: t1
    period: 4891us
    priority: 4
    stages:
      - {kernel: k0, wcet: 89.6us, bcet: 89.2us, load: compute}
      - {kernel: k1, wcet: 186.4us, bcet: 183.2us, load: memory}
      - {kernel: k2, wcet: 210us, bcet: 205.1us, load: memory}
      - {kernel: k3, wcet: 54.3us, bcet: 51.2us, load: memory}
      - {kernel: k4, wcet: 109.8us, bcet: 106.9us, load: memory}
  - name: t2
    period: 17619us
    priority: 3
    stages:
      - {kernel: k0, wcet: 332.9us, bcet: 332.5us, load: compute}
      - {kernel: k1, wcet: 533.3us, bcet: 532.9us, load: compute}
      - {kernel: k2, wcet: 640.5us, bcet: 640us, load: compute}
      - {kernel: k3, wcet: 578.5us, bcet: 578.2us, load: compute}
      - {kernel: k4, wcet: 486.9us, bcet: 480.4us, load: memory}
  - name: t3
    period: 20326us
    priority: 1
    stages:
      - {kernel: k0, wcet: 324.3us, bcet: 321.5us, load: memory}
      - {kernel: k1, wcet: 668us, bcet: 663.3us, load: memory}
      - {kernel: k2, wcet: 474.6us, bcet: 473.8us, load: compute}
  - name: t4
    period: 27908us
    priority: 0
    stages:
      - {kernel: k0, wcet: 701.3us, bcet: 700.1us, load: compute}
      - {kernel: k1, wcet: 673.8us, bcet: 668.8us, load: memory}
---
name: non-preemptive-09
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: non-preemptive
tasks:
  - name: t0
    period: 2997us
    priority: 3
    stages:
      - {kernel: k0, wcet: 316us, bcet: 315.6us, load: compute}
      - {kernel: k1, wcet: 204.9us, bcet: 201.7us, load: memory}
  - name: t1
    period: 3343us
    priority: 2
    stages:
      - {kernel: k0, wcet: 293.9us, bcet: 293.4us, load: compute}
      - {kernel: k1, wcet: 63.3us, bcet: 60.8us, load: memory}
      - {kernel: k2, wcet: 124.8us, bcet: 121.9us, load: memory}
---
name: non-preemptive-13
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: non-preemptive
tasks:
  - name: t0
    period: 2998us
    priority: 5
    stages:
      - {kernel: k0, wcet: 147.5us, bcet: 145.3us, load: memory}
      - {kernel: k1, wcet: 148.4us, bcet: 145us, load: memory}
      - {kernel: k2, wcet: 169us, bcet: 168.5us, load: compute}
      - {kernel: k3, wcet: 39.1us, bcet: 36.8us, load: memory}
  - name: t1
    period: 4001us
    priority: 2
    stages:
      - {kernel: k0, wcet: 73.9us, bcet: 71.8us, load: memory}
      - {kernel: k1, wcet: 62.8us, bcet: 62.4us, load: compute}
      - {kernel: k2, wcet: 144.2us, bcet: 143.9us, load: compute}
      - {kernel: k3, wcet: 126.2us, bcet: 125.3us, load: compute}
      - {kernel: k4, wcet: 93.8us, bcet: 93.4us, load: compute}
  - name: t2
    period: 8529us
    priority: 1
    stages:
      - {kernel: k0, wcet: 212us, bcet: 211.6us, load: compute}
      - {kernel: k1, wcet: 349us, bcet: 348.5us, load: compute}
      - {kernel: k2, wcet: 96.9us, bcet: 96.3us, load: compute}
      - {kernel: k3, wcet: 220.2us, bcet: 219.7us, load: compute}
