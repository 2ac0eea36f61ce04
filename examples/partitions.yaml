# A control loop on 16 SMs of its own, which a long kernel on the other 116 cannot block.
name: partitions
platform: h100
policy: non-preemptive
partitions:
  - {name: fast, sms: 16}
  - {name: bulk, sms: 116, policy: streams}
tasks:
  - name: control
    period: 1ms
    partition: fast
    stages:
      - {kernel: solve, wcet: 100us, load: compute, blocks: 16, threads: 512, block_time: 100us,
         shared_memory: 0B, registers: 32}
  - name: lidar
    period: 50ms
    partition: bulk
    stages:
      - {kernel: voxels, wcet: 12ms, load: compute, blocks: 4224, threads: 512, block_time: 1.5ms,
         shared_memory: 0B, registers: 32}
