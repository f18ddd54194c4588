---
# -e muster_ready_hosts=HOSTS [-e muster_job_as=USER]. The play reads every host, since a node is judged against the rest.
- name: Say whether nodes can take jobs
  # With no hosts Ansible would do nothing, and exit 0. On localhost, the play can say what is wrong.
  hosts: "{{ 'all' if groups['all'] | default([]) else 'localhost' }}"
  gather_facts: false
  strategy: ansible.builtin.linear
  roles:
    - ready
