---
- name: Start a pool with one bad clone, and give a user a workflow
  hosts: cluster
  gather_facts: false
  tasks:
    - name: Configure HTCondor
      ansible.builtin.script:
        cmd: lay-out-pool {{ group_names | intersect(['managers', 'execute']) | first }}
      changed_when: true

    - name: Leave the image's old settings behind on the clone
      ansible.builtin.raw: >-
        cd /etc/condor/config.d && sed 's/^CONDOR_HOST.*/CONDOR_HOST = oldcm.cluster.test/' 10-pool.conf >10-pool.conf.bak
      when: inventory_hostname == 'exec2'
      changed_when: true

    - name: Write the workflow
      ansible.builtin.script:
        cmd: lay-out-workflow
      when: inventory_hostname == 'cm'
      changed_when: true

    - name: Start the daemons
      ansible.builtin.raw: systemctl start condor
      changed_when: true
