# A control loop that a long lidar stage can make late. `takt tune` cures it.
platform: h100
policy: preemptive
tasks:
  - {name: control, period: 2ms, deadline: 1ms, stages: [{kernel: solve, wcet: 200us}]}
  - {name: camera, period: 10ms, stages: [{kernel: net, wcet: 3.3ms, checkpoint: 20us}]}
  - name: lidar
    period: 50ms
    stages:
      - {kernel: voxels, wcet: 1.5ms}
      - {kernel: detect, wcet: 12ms, checkpoint: 20us}
