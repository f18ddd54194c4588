---
addresses: [203.0.113.1/24]
cpus: 16
versions: {htcondor: 23.0.1}
vars: {muster_dag_files: [/home/user1/nightly/master.dag]}
