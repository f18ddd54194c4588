---
# Only script and raw: ansible-core's modules refuse the nodes that have Python 3.6.
- name: Lay out a TORQUE cluster, and break it
  hosts: cluster
  gather_facts: false
  vars:
    torque_faults:
      head: comment-in-hosts-equiv
      node02: usecp-slash
      node04: unfinished-clone
  tasks:
    - name: Write a healthy cluster's files
      ansible.builtin.script:
        cmd: lay-out-torque {{ group_names | intersect(['servers', 'logins', 'compute']) | first }}
      changed_when: true

    - name: Plant the faults
      ansible.builtin.script:
        cmd: plant-fault {{ torque_faults[inventory_hostname] }}
      when: inventory_hostname in torque_faults
      changed_when: true

    - name: Keep a copy, to compare the repaired nodes with
      ansible.builtin.raw: cd / && mkdir srv/before && cp --archive --parents etc root var/spool srv/before
      changed_when: true
