# Nine streams share the default eight channels, so the urgent kernel waits 3.9 ms on a GPU that is
# nearly idle, and no bound can be given. With CUDA_DEVICE_MAX_CONNECTIONS=32 and
# `platform: {base: h100, stream_channels: 32}` it does not wait.
name: channels
platform: h100
policy: streams
tasks:
  - name: busy0
    period: 20ms
    priority: 1
    stages: &chain
      - &tiny {kernel: k0, wcet: 2ms, load: timed, blocks: 1, threads: 32, block_time: 2ms,
               shared_memory: 0B, registers: 18}
      - {<<: *tiny, kernel: k1}
      - {<<: *tiny, kernel: k2}
  - {name: busy1, period: 20ms, priority: 1, stages: *chain}
  - {name: busy2, period: 20ms, priority: 1, stages: *chain}
  - {name: busy3, period: 20ms, priority: 1, stages: *chain}
  - {name: busy4, period: 20ms, priority: 1, stages: *chain}
  - {name: busy5, period: 20ms, priority: 1, stages: *chain}
  - {name: busy6, period: 20ms, priority: 1, stages: *chain}
  - {name: busy7, period: 20ms, priority: 1, stages: *chain}
  - name: urgent
    period: 20ms
    offset: 100us
    priority: 2
    stages:
      - {kernel: brief, wcet: 20us, load: timed, blocks: 132, threads: 256, block_time: 20us,
         shared_memory: 0B, registers: 18}
