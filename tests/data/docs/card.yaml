# Stands in for a file from takt calibrate.
base: h100
handoff: 18us
