version: 1
name: calibrated                    # What results call this platform.
basis: measured                     # Where the figures come from.
card: 'NVIDIA H100 80GB HBM3'       # The card that was measured, as its driver names it.
driver: '580.178.04'                # The driver that was measured.
margin: 0.15                        # The share that calibration added to its worst samples.
handoff: 19us                       # From a stage's end, or a release on an idle GPU, to the start of the next stage.
handoff_tasks: 32                   # The most tasks for which the handoff holds; 0 is any number.
admission: 12.6us                   # Added to the handoff for every four tasks, or fewer, that the host releases.
kernel_gap: 1.2us                   # Between two stages of a job when no choice is made between them.
epoch: 20ms                         # The least time for which the dispatch loop runs before it ends.
epoch_gap: 12.9us                   # Lost at each end of an epoch.
signal_latency: 160.3us             # One crossing between the host and the loop.
host_handoff: 172.1us               # What a stage with launch: host costs on top of a handoff.
wake_up: 163.8us                    # Restarting a loop that has left an idle GPU to others.
checkpoint: none                    # The checkpoint of a stage that gives none.
upload_bandwidth: 14.922GB/s        # From pinned host memory to the GPU.
download_bandwidth: 17.566GB/s      # From the GPU to pinned host memory.
memory_bandwidth: 829.427GB/s       # Of the GPU's DRAM.
copy_latency: 141us                 # Added to each chunk of a copy.
copy_chunk: 2MiB                    # The most that the executor copies at once.
cpu_wake_up: 163.1us                # From a CPU stage being ready to its thread running.
unified_memory: false               # Whether the CPU shares the GPU's DRAM.
neighbours: 0                       # Other processes that use the card.
time_slice: 2.831ms                 # The longest that another process keeps the GPU, both switches included.
own_slice: 1.779728ms               # The least that a process with work keeps the GPU once it has it.
process_switch: 238.7us             # The GPU passing from one process to the next.
sms: 132                            # Streaming multiprocessors.
threads_per_sm: 2048                # The most threads that an SM holds.
blocks_per_sm: 32                   # The most blocks that an SM holds.
registers_per_sm: 65536             # An SM's 32-bit registers.
shared_memory_per_sm: 228KiB        # The most shared memory that an SM offers.
reserved_shared_memory: 1KiB        # What the driver adds to each block's shared memory.
partition_step: 8                   # Partitions are multiples of this many SMs.
stream_levels: 6                    # Stream priorities; 0 is any number.
stream_channels: 8                  # The most streams that do not wait for each other; 0 is any number.
launch_latency: 149.9us             # On streams, from a release to the first kernel being ready on the GPU.
launch_cost: 6.9us                  # The host's time to launch one kernel.
stream_gap: 12us                    # From a kernel's end to the next in its stream being ready.
block_dispatch: 2ns                 # Placing one block on an SM.
wave_gap: 1.1us                     # From a block's end to the start of the one that takes its place.
spreads_blocks: true                # Whether a block goes to the SM with the most room for it.
memory_slowdown: 10.64              # The most that kernels on other SMs slow a memory-bound kernel.
compute_slowdown: 1.33              # The most that a kernel is slowed by neighbours that do not starve it.
half_full_slowdown: 1.01            # The most that a compute- or memory-bound kernel is slowed by having half of each SM.
lone_block_slowdown: 1.23           # The most that a compute-bound kernel is slowed by having one block of 128 threads on each SM.
unshaped_slowdown: 2                # The factor assumed for a stage that shares streams and does not give its blocks.
