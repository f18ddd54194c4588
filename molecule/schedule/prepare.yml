---
- name: Lay out a TORQUE cluster, with one safe fault and one that needs a review
  hosts: servers:compute
  gather_facts: false
  tasks:
    - name: Write a healthy cluster's files
      ansible.builtin.script:
        cmd: ../torque/files/lay-out-torque {{ group_names | intersect(['servers', 'compute']) | first }}
      changed_when: true

    - name: Fit them to this cluster, and plant the faults
      ansible.builtin.raw: "{{ planted_edits[inventory_hostname] }}"
      vars:
        planted_edits:
          head: sed -i /node04/d /var/spool/torque/server_priv/nodes && rm /etc/hosts.equiv
          node02: sed -i 's|:/home /home|:/home/ /home|' /var/spool/torque/mom_priv/config
          node03: sed -i 's|pbsserver head|pbsserver oldhead|' /var/spool/torque/mom_priv/config
      when: inventory_hostname in planted_edits
      changed_when: true

- name: Make the controller ready for a schedule
  hosts: controller
  gather_facts: false
  vars:
    lab_directory: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
  tasks:
    - name: Install Muster
      ansible.builtin.command:
        argv:
          - "{{ playbook_dir }}/files/install-muster"
          - "{{ ansible_playbook_python }}"
          - "{{ playbook_dir }}/../.."
          - muster-schedule-controller
      delegate_to: localhost
      become: false
      changed_when: true

    - name: Make a place for its user's keys
      ansible.builtin.file:
        path: /home/admin/.ssh
        state: directory
        owner: admin
        mode: "0700"

    - name: Give its user the keys and an inventory
      ansible.builtin.copy:
        content: "{{ item.content }}\n"
        dest: /home/admin/{{ item.name }}
        owner: admin
        mode: "0600"
      loop:
        - {name: .ssh/id_ed25519, content: "{{ lookup('ansible.builtin.file', lab_directory ~ '/key') }}"}
        - {name: .ssh/known_hosts, content: "{{ lookup('ansible.builtin.file', lab_directory ~ '/known_hosts') }}"}
        - name: site.ini
          content: |-
            {% for group in ['servers', 'compute'] %}
            [{{ group }}]
            {% for name in groups[group] %}
            {{ name }} ansible_host={{ hostvars[name].ansible_host }}
            {% endfor %}
            {% endfor %}
      loop_control:
        label: "{{ item.name }}"

    - name: Start a receiver on loopback
      ansible.builtin.command:
        argv: [systemd-run, --unit=receiver, python3, -c, "{{ lookup('ansible.builtin.file', 'receiver') }}"]
      changed_when: true
