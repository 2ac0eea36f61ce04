---
name: preemptive-00
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: preemptive
tasks:
  - name: t0
    period: 11618us
    priority: 1
    stages:
      - {kernel: k0, wcet: 536us, bcet: 535.4us, load: compute, checkpoint: 24us}
      - {kernel: k1, wcet: 727.6us, bcet: 726.7us, load: compute, checkpoint: 13us}
  - name: t1
    period: 13644us
    priority: 0
    stages:
      - {kernel: k0, wcet: 1347.7us, bcet: 1344.1us, load: compute, checkpoint: 13us}
      - {kernel: k1, wcet: 1973.9us, bcet: 1973us, load: compute, checkpoint: 7.5us}
---
name: preemptive-04
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: preemptive
tasks:
  - name: t0
    period: 2197us
    priority: 3
    stages:
      - {kernel: k0, wcet: 167.3us, bcet: 166.6us, load: compute, checkpoint: 7.5us}
      - {kernel: k1, wcet: 133.8us, bcet: 132.5us, load: compute, checkpoint: 7.5us}
      - {kernel: k2, wcet: 195.1us, bcet: 194.6us, load: compute, checkpoint: 7.5us}
      - {kernel: k3, wcet: 215.5us, bcet: 211.6us, load: compute, checkpoint: 13us}
  - name: t1
    period: 2883us
    priority: 2
    stages:
      - {kernel: k0, wcet: 416.1us, bcet: 415us, load: compute, checkpoint: 7.5us}
      - {kernel: k1, wcet: 410.4us, bcet: 409.7us, load: compute, checkpoint: 7.5us}
  - name: t2
    period: 6368us
    priority: 1
    stages:
      - {kernel: k0, wcet: 236.7us, bcet: 235.8us, load: compute, checkpoint: 13us}
      - {kernel: k1, wcet: 102.7us, bcet: 102.3us, load: compute, checkpoint: 24us}
      - {kernel: k2, wcet: 193us, bcet: 192.7us, load: compute, checkpoint: 24us}
---
name: preemptive-09
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: preemptive
tasks:
  - name: t0
    period: 6291us
    priority: 5
    stages:
      - {kernel: k0, wcet: 1193.7us, bcet: 1192.8us, load: compute, checkpoint: 7.5us}
  - name: t1
    period: 11553us
    priority: 4
    stages:
      - {kernel: k0, wcet: 742.7us, bcet: 741.8us, load: compute, checkpoint: 7.5us}
      - {kernel: k1, wcet: 1300.9us, bcet: 1300.1us, load: compute, checkpoint: 7.5us}
  - name: t2
    period: 11633us
    priority: 2
    stages:
      - {kernel: k0, wcet: 82.8us, bcet: 80.7us, load: memory}
      - {kernel: k1, wcet: 112.6us, bcet: 109.1us, load: memory}
      - {kernel: k2, wcet: 82.3us, bcet: 81.8us, load: compute, checkpoint: 24us}
      - {kernel: k3, wcet: 173.2us, bcet: 169.1us, load: compute, checkpoint: 13us}
  - name: t3
    period: 11999us
    priority: 1
    stages:
      - {kernel: k0, wcet: 1109.2us, bcet: 1108.4us, load: compute, checkpoint: 7.5us}
      - {kernel: k1, wcet: 833.6us, bcet: 831.6us, load: compute, checkpoint: 13us}
      - {kernel: k2, wcet: 889.1us, bcet: 888.4us, load: compute, checkpoint: 7.5us}
  - name: t4
    period: 26102us
    priority: 0
    stages:
      - {kernel: k0, wcet: 430us, bcet: 426.4us, load: compute, checkpoint: 24us}
      - {kernel: k1, wcet: 621.8us, bcet: 616.5us, load: compute, checkpoint: 24us}
      - {kernel: k2, wcet: 236.1us, bcet: 235.6us, load: compute, checkpoint: 13us}
      - {kernel: k3, wcet: 319.7us, bcet: 319.2us, load: compute, checkpoint: 13us}
      - {kernel: k4, wcet: 274.1us, bcet: 273.3us, load: compute, checkpoint: 7.5us}
---
name: preemptive-13
platform: {base: h100, handoff: 13us, kernel_gap: 13us}
policy: preemptive
tasks:
  - name: t0
    period: 1547us
    priority: 5
    stages:
      - {kernel: k0, wcet: 46.9us, bcet: 45.9us, load: compute}
      - {kernel: k1, wcet: 78.2us, bcet: 77.8us, load: compute}
      - {kernel: k2, wcet: 60.4us, bcet: 57.8us, load: memory}
  - name: t1
    period: 4286us
    priority: 4
    stages:
      - {kernel: k0, wcet: 403.4us, bcet: 402.9us, load: compute, checkpoint: 13us}
  - name: t2
    period: 21144us
    priority: 3
    stages:
      - {kernel: k0, wcet: 1368.5us, bcet: 1365.3us, load: compute, checkpoint: 13us}
      - {kernel: k1, wcet: 2052.7us, bcet: 2051.7us, load: compute, checkpoint: 7.5us}
  - name: t3
    period: 26005us
    priority: 0
    stages:
      - {kernel: k0, wcet: 2395.1us, bcet: 2392.2us, load: compute, checkpoint: 13us}
