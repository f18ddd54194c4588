---
- name: Install a cron job as an administrator would, on the controller itself and with the role's defaults
  hosts: controller
  gather_facts: false
  become: false
  tasks:
    - name: Run the installed playbook
      ansible.builtin.shell:
        cmd: >-
          share=$(echo /opt/muster/lib/*/site-packages/muster/share);
          ANSIBLE_ROLES_PATH=$share/roles /opt/muster/bin/ansible-playbook $share/playbooks/schedule.yml -i site.ini
          -e '{schedule_name: by-cron, schedule_backend: cron, schedule_cron: "* * * * *", schedule_limit: head}'
          -e schedule_become=true
        chdir: /home/admin
      vars:
        ansible_become: false
      register: installation
      changed_when: "'changed=0' not in installation.stdout"

- name: Install a timer that fires again soon after each run
  ansible.builtin.import_playbook: ../../playbooks/schedule.yml
  vars:
    schedule_host: controller
    schedule_user: admin
    schedule_command: /opt/muster/bin/muster
    schedule_directory: /home/admin
    schedule_inventory: [site.ini]
    schedule_become: true
    schedule_on_calendar: "*:*:0/15"
    schedule_repair: true
    schedule_windows: [00:00-24:00]
    schedule_keep_runs: 2
    schedule_textfile: /home/admin/muster.prom
    schedule_webhook: http://127.0.0.1:8765/hook
