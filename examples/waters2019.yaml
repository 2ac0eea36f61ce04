# The WATERS 2019 challenge as published: not schedulable, because it needs 1.54 GPUs.
#
# Bosch's model of a self-driving car on a Jetson TX2. Cores 0 and 1 are Denver cores and 2 to 5
# are A57s; each time is the model's upper bound on the core that the task is mapped to. Kept as
# published: every task has the same priority, three of the four that offload busy-wait, the
# deadlines of detection and lane-detection are crossed, and there are no chains. The model lets
# sfm and localization use either Denver core; here each has one. waters2019-remapped.yaml works.
name: waters2019
platform: ideal
policy: non-preemptive
tasks:
  - {name: dasm, period: 5ms, priority: 1, stages: [{cpu: run, wcet: 1.3ms, core: 0}]}
  - {name: can, period: 10ms, priority: 1, stages: [{cpu: run, wcet: 0.6ms, core: 0}]}
  - {name: os, period: 100ms, priority: 1, stages: [{cpu: run, wcet: 50ms, core: 0}]}
  - {name: lidar, period: 33ms, priority: 1, stages: [{cpu: run, wcet: 10.87ms, core: 1}]}
  - {name: ekf, period: 15ms, priority: 1, stages: [{cpu: run, wcet: 4.76ms, core: 4}]}
  - name: planner
    period: 15ms
    deadline: 12ms
    priority: 1
    stages: [{cpu: run, wcet: 13.24ms, core: 3}]
  - name: sfm
    period: 33ms
    priority: 1
    busy_wait: true
    stages:
      - {cpu: pre, wcet: 3.18ms, core: 1}
      - {upload: image, size: 2MB}
      - {kernel: run, wcet: 7.9ms}
      - {download: matrix, size: 24kB}
      - {cpu: post, wcet: 3.54ms, core: 1}
  - name: lane-detection
    period: 66ms
    deadline: 200ms
    priority: 1
    busy_wait: true
    stages:
      - {cpu: pre, wcet: 3.98ms, core: 5}
      - {upload: image, size: 2MB}
      - {kernel: run, wcet: 27.3ms}
      - {download: lanes, size: 256B}
      - {cpu: post, wcet: 4.26ms, core: 5}
  - name: detection
    period: 200ms
    deadline: 66ms
    priority: 1
    stages:
      - {cpu: pre, wcet: 3.69ms, core: 5}
      - {upload: image, size: 2MB}
      - {kernel: run, wcet: 116ms}
      - {download: boxes, size: 750kB}
      - {cpu: post, wcet: 1.02ms, core: 5}
  - name: localization
    period: 400ms
    priority: 1
    busy_wait: true
    stages:
      - {cpu: pre, wcet: 8.22ms, core: 0}
      - {upload: cloud, size: 1.5MB}
      - {kernel: run, wcet: 124ms}
      - {download: pose, size: 3kB}
      - {cpu: post, wcet: 6.3ms, core: 0}
