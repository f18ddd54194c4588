---
- name: Remove what the scenario made, except the cached image
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/defaults.yml
    - "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}/vars/lab.yml"
  tasks:
    # `molecule test` starts here, so this is where a missing Podman is first met.
    - name: Check that this machine can run the lab
      ansible.builtin.command:
        argv: ["{{ playbook_dir }}/check-machine"]
      changed_when: false

    - name: Find what carries the scenario's label
      ansible.builtin.command:
        cmd: podman {{ item.list }} --quiet --filter label={{ lab_label }}
      loop:
        - {list: container ls --all, remove: container rm --force --time 0}
        - {list: image ls, remove: image rm}
        - {list: volume ls, remove: volume rm}
        - {list: network ls, remove: network rm}
      loop_control:
        label: "{{ item.list }}"
      register: lab_found
      changed_when: false

    - name: Remove it
      ansible.builtin.command:
        cmd: podman {{ item.item.remove }} {{ item.stdout_lines | join(' ') }}
      loop: "{{ lab_found.results | selectattr('stdout') }}"
      loop_control:
        label: "{{ item.item.remove }}"
      changed_when: true

    # Molecule deletes the keys and the inventory itself, but only at the end of a sequence that succeeded.
    - name: Delete the keys, the inventory, Python 3.6 and Muster's memory of the nodes
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop:
        - "{{ lab_directory }}/key"
        - "{{ lab_directory }}/inventory/cluster.yml"
        - "{{ lab_python36 }}"
        - "{{ lab_directory }}/state"
