# The task set of first_program.cu.
platform: h100
policy: non-preemptive
tasks:
  - name: control
    rate: 1000Hz
    stages:
      - {kernel: filter, wcet: 10us}
