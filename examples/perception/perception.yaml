# A control loop beside a camera network and a radar stage, none of which can yield. The program in
# this folder binds real kernels to the stages. On a GPU it measures the times and pieces afresh;
# those here let `takt analyze` and the virtual device work without one.
name: perception
platform: h100
policy: preemptive
tasks:
  - name: control
    rate: 500Hz
    deadline: 500us
    priority: 3
    arrival: periodic
    stages:
      - {kernel: solve, wcet: 60us}
  - name: radar
    rate: 100Hz
    jitter: 3ms
    priority: 2
    release: trigger
    clock_tolerance: 100ppm
    stages:
      - {kernel: spectrum, max_piece: 100us, pieces: [100us, 100us, 100us, 100us, 50us]}
  - name: camera
    rate: 30Hz
    jitter: 3ms
    priority: 1
    release: trigger
    clock_tolerance: 100ppm
    stages:
      - kernel: network
        max_piece: 100us
        pieces: [75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us,
                 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us,
                 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us, 75us]
