# Lidar and camera perception, planning and control in the manner of Autoware, on a Jetson Orin.
#
# The four kernel times of centerpoint are those that NVIDIA's Lidar_AI_Solution reports for an
# Orin. Every other time is illustrative, and the overheads are takt's guesses: profile your own.
name: autoware
platform: {base: assumed, memory_bandwidth: 200GB/s}
policy: preemptive
tasks:
  - name: control
    rate: 100Hz
    priority: 6
    stages: [{cpu: follow-trajectory, wcet: 1.5ms, core: 1}]

  # A graph: the two networks run side by side, on the accelerator and on the GPU.
  - name: camera
    rate: 20Hz
    jitter: 2ms
    priority: 5
    backlog: latest
    stages:
      - {upload: frame, size: 6MiB}
      - {kernel: rectify, wcet: 0.8ms, load: memory}
      - {engine: dla0, name: objects, wcet: 18ms}
      - {kernel: traffic-lights, wcet: 3ms, load: compute, after: [rectify]}
      - {download: boxes, size: 64KiB, after: [objects, traffic-lights]}
      - {cpu: suppress, wcet: 1ms, core: 2}

  - name: lidar
    rate: 10Hz
    jitter: 5ms
    deadline: 20ms
    priority: 4
    stages: [{cpu: crop-and-filter, wcet: 8ms, bcet: 5ms, core: 2}]

  # Each of these is a callback on the message of the task before it.
  - name: centerpoint
    released_by: lidar
    priority: 2
    stages:
      - {upload: points, size: 4MiB}
      - {kernel: voxelize, wcet: 1.36ms}
      - {kernel: backbone, wcet: 22.3ms, bcet: 18ms, checkpoint: 0.5ms}
      - {kernel: head, wcet: 11.3ms, bcet: 9ms, checkpoint: 0.5ms, load: compute}
      - {kernel: decode, wcet: 4.4ms}
      - {download: objects, size: 64KiB}
  - name: tracker
    released_by: centerpoint
    deadline: 20ms
    priority: 3
    stages: [{cpu: fuse-and-track, wcet: 6ms, core: 3}]

  - name: planner
    rate: 10Hz
    priority: 1
    stages: [{cpu: plan, wcet: 30ms, core: 3}]
chains:
  - {name: lidar-to-wheels, tasks: [lidar, centerpoint, tracker, planner, control], max_latency: 400ms}
  - {name: camera-to-wheels, tasks: [camera, tracker, planner, control], max_latency: 450ms}
