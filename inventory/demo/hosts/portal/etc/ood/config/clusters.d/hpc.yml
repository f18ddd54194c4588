---
v2:
  metadata:
    title: HPC
  login:
    host: submit.hpc.test
  job:
    adapter: slurm
    copy_environment: true
