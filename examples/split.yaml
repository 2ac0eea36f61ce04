# The task set of split.cu. The times are guesses; on a card, the program profiles the stage.
name: split
platform: h100
policy: non-preemptive
tasks:
  - name: planner
    period: 50ms
    stages:
      - split: score
        items: 4096
        gpu_wcet: 6ms
        gpu_overhead: 200us
        cpu_wcet: 18ms
        cpu_overhead: 50us
        load: compute
