---
# Three clusters on disk, in demo/, with the four incidents of docs/incidents.md. Nothing connects to these hosts.
all:
  vars:
    muster_root: demo/hosts/{{ inventory_hostname }}
  children:
    # TORQUE. node02 and node03 lose output, node05 kept node04's name, and node07 trusts the old server.
    servers:
      hosts:
        head:
    logins:
      hosts:
        login1:
    compute:
      hosts:
        node[01:08]:
    # HTCondor. A DAG starts 300 others on the central manager, with no throttle and no retry.
    managers:
      hosts:
        cm:
    execute:
      hosts:
        exec[1:2]:
    # Slurm. SSSD on the compute nodes admits only admins, so jobs from the portal are held.
    slurm_controllers:
      hosts:
        ctl:
    slurm_logins:
      hosts:
        submit:
    portals:
      hosts:
        portal:
    slurm_compute:
      hosts:
        cpu[1:3]:
