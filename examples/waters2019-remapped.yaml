# The WATERS 2019 challenge in a mapping that meets every deadline, with its chains.
#
# Cores 0 and 1 are the Jetson TX2's Denver cores and 2 to 5 its A57s. It departs from the
# original, waters2019.yaml, as follows:
#   - The planner's deadline is its period, 15 ms. The published 12 ms cannot be met anywhere: it
#     takes 13.24 ms on an A57 and 12.44 ms on a Denver core.
#   - Localization and lane detection run on the Denver cores and not on the GPU, which leaves the
#     GPU 82% busy. The other tasks move to the A57s, and take their times there.
#   - Detection's kernel gives way within 0.5 ms, or sfm would wait 116 ms for it.
#   - Priorities go by deadline, where the original has them all equal, and no task busy-waits.
#   - The crossed deadlines of detection and lane detection are put right.
#   - The original declares no chains. These follow the labels that its tasks read and write.
#   - takt's cautious overheads are added. As in the original's times, memory contention is not.
name: waters2019-remapped
platform: {base: assumed, memory_bandwidth: 0B/s}
policy: preemptive
tasks:
  - {name: dasm, period: 5ms, stages: [{cpu: run, wcet: 1.86ms, core: 2}]}
  - {name: can, period: 10ms, stages: [{cpu: run, wcet: 0.6ms, core: 2}]}
  - {name: os, period: 100ms, stages: [{cpu: run, wcet: 50ms, core: 2}]}
  - {name: planner, period: 15ms, stages: [{cpu: run, wcet: 13.24ms, core: 3}]}
  - {name: ekf, period: 15ms, stages: [{cpu: run, wcet: 4.76ms, core: 4}]}
  - {name: lidar, period: 33ms, stages: [{cpu: run, wcet: 13.66ms, core: 4}]}
  - name: sfm
    period: 33ms
    stages:
      - {cpu: pre, wcet: 3.73ms, core: 5}
      - {upload: image, size: 2MB}
      - {kernel: run, wcet: 7.9ms}
      - {download: matrix, size: 24kB}
      - {cpu: post, wcet: 4.17ms, core: 5}
  - name: detection
    period: 200ms
    stages:
      - {cpu: pre, wcet: 3.69ms, core: 5}
      - {upload: image, size: 2MB}
      - {kernel: run, wcet: 116ms, checkpoint: 0.5ms}
      - {download: boxes, size: 750kB}
      - {cpu: post, wcet: 1.02ms, core: 5}
  - name: lane-detection
    period: 66ms
    stages:
      - {cpu: pre, wcet: 3.53ms, core: 1}
      - {cpu: run, wcet: 42.24ms, core: 1}
      - {cpu: post, wcet: 4.1ms, core: 1}
  - name: localization
    period: 400ms
    stages:
      - {cpu: pre, wcet: 8.22ms, core: 0}
      - {cpu: run, wcet: 294.81ms, core: 0}
      - {cpu: post, wcet: 6.3ms, core: 0}
chains:
  - {name: localization, tasks: [lidar, localization, ekf, planner, dasm]}
  - {name: occupancy, tasks: [lidar, planner, dasm]}
  - {name: vehicle-status, tasks: [can, ekf, planner, dasm]}
  - {name: structure, tasks: [sfm, planner, dasm]}
  - {name: lanes, tasks: [lane-detection, planner, dasm]}
  - {name: objects, tasks: [detection, planner, dasm]}
