# A large card and one of half its speed. `camera` hands its features from one to the other.
platform:
  base: h100
  link_bandwidth: 12GB/s
  devices:
    - {name: main}
    - {name: side, speed: 0.5}
policy: preemptive
tasks:
  - name: control
    rate: 500Hz
    deadline: 500us
    stages:
      - {kernel: solve, wcet: 200us, load: compute}
  - name: camera
    rate: 30Hz
    stages:
      - {upload: frame, size: 6MiB}
      - {kernel: backbone, wcet: 6ms, checkpoint: 50us, load: compute}
      - {transfer: features, size: 4MiB, from: main, to: side}
      - {kernel: head, wcet: 1ms, checkpoint: 50us, load: compute, device: side}
      - {download: boxes, size: 64KiB, device: side}
  - name: lidar
    rate: 20Hz
    stages:
      - {kernel: segment, wcet: 12ms, checkpoint: 50us, load: compute}
  - name: radar
    rate: 20Hz
    device: side
    stages:
      - {kernel: fft, wcet: 2ms, checkpoint: 50us, load: compute}
  - name: map
    rate: 10Hz
    stages:
      - {kernel: match, wcet: 9ms, checkpoint: 50us, load: compute}
