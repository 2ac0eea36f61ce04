# A control loop beside two networks. On plain stream priorities the control task waits for
# milliseconds; under the executor it does not. `./dev gpu-test` measures both.
name: three-tasks
platform: h100
policy: preemptive
tasks:
  - name: control
    period: 2.003ms
    deadline: 500us
    priority: 5
    stages:
      - &control {kernel: step0, wcet: 20.5us, bcet: 18us, load: compute, blocks: 528, threads: 512, registers: 16, shared_memory: 0KiB}
      - {<<: *control, kernel: step1}
      - {<<: *control, kernel: step2}
      - {<<: *control, kernel: step3}
      - {<<: *control, kernel: step4}
      - {<<: *control, kernel: step5}
      - {<<: *control, kernel: step6}
      - {<<: *control, kernel: step7}
      - {<<: *control, kernel: step8}
      - {<<: *control, kernel: step9}
  - name: camera
    period: 10.007ms
    priority: 3
    stages:
      - &camera {kernel: layer0, wcet: 410us, bcet: 380us, checkpoint: 15us, load: compute, blocks: 2112, threads: 512, registers: 16, shared_memory: 0KiB}
      - {<<: *camera, kernel: layer1}
      - {<<: *camera, kernel: layer2}
      - {<<: *camera, kernel: layer3}
      - {<<: *camera, kernel: layer4}
      - {<<: *camera, kernel: layer5}
      - {<<: *camera, kernel: layer6}
      - {<<: *camera, kernel: layer7}
  - name: lidar
    period: 50.021ms
    priority: 0
    stages:
      - &lidar {kernel: pass0, wcet: 1.517ms, bcet: 1.4ms, checkpoint: 15us, load: compute, blocks: 1584, threads: 512, registers: 16, shared_memory: 0KiB}
      - {<<: *lidar, kernel: pass1}
      - {<<: *lidar, kernel: pass2}
      - {<<: *lidar, kernel: pass3}
      - {<<: *lidar, kernel: pass4}
      - {<<: *lidar, kernel: pass5}
      - {<<: *lidar, kernel: pass6}
      - {<<: *lidar, kernel: pass7}
      - {<<: *lidar, kernel: pass8}
      - {<<: *lidar, kernel: pass9}
