---
# Copy this for a real cluster. Only the hosts, and a way to be root on them, are required.
all:
  vars:
    ansible_user: admin
    ansible_become: true
    # What you declare outranks what most hosts say.
    muster_torque_server: head.cluster.example
  children:
    servers:
      hosts:
        head.cluster.example:
    logins:
      hosts:
        login[1:2].cluster.example:
    # Hosts in the same groups are peers, and should be alike.
    compute:
      vars:
        muster_torque_usecp: ["*:/home /home"]
      hosts:
        node[001:064].cluster.example:
    bigmem:
      vars:
        muster_golden_host: big1.cluster.example
      hosts:
        big[1:2].cluster.example:
