# A process for each camera's network. The driver gives them turns, and priorities do not cross.
name: processes
platform: h100
policy: streams
tasks:
  - {name: front, rate: 30Hz, process: front, stages: [{kernel: network, wcet: 6ms}]}
  - {name: left, rate: 30Hz, process: left, stages: [{kernel: network, wcet: 3ms}]}
  - {name: right, rate: 30Hz, process: right, stages: [{kernel: network, wcet: 3ms}]}
  - {name: rear, rate: 30Hz, process: rear, stages: [{kernel: network, wcet: 3ms}]}
