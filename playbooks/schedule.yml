---
# -i INVENTORY [-e schedule_repair=true] [-e schedule_state=absent]: docs/scheduling.md has the rest.
- name: Run Muster on a timer
  hosts: "{{ schedule_host | default('localhost') }}"
  gather_facts: false
  become: true
  roles:
    - schedule
