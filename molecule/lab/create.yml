---
- name: Start the scenario's nodes
  hosts: localhost
  gather_facts: false
  vars_files:
    - vars/defaults.yml
    - "{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_DIRECTORY') }}/vars/lab.yml"
  vars:
    lab_needs_python36: "{{ lab_nodes.values() | map(attribute='platform_python', default=false) is any }}"
  tasks:
    - name: Check that this machine can run the lab
      ansible.builtin.command:
        argv: "{{ [playbook_dir ~ '/check-machine'] + (['micromamba'] if lab_needs_python36 else []) }}"
      changed_when: false

    - name: Build the node image, unless it is cached
      ansible.builtin.command:
        argv: "{{ [playbook_dir ~ '/build-image', lab_suite] + lab_packages }}"
      register: lab_image
      changed_when: lab_image.stderr is search('^Building', multiline=true)

    - name: Install Python 3.6, which Debian no longer has
      ansible.builtin.command:
        cmd: >-
          micromamba create --yes --quiet --prefix {{ lab_python36 | quote }}
          --override-channels --channel conda-forge python=3.6.15
        creates: "{{ lab_python36 }}/bin/python3.6"
      when: lab_needs_python36

    - name: Make a throwaway SSH key
      ansible.builtin.command:
        argv: [ssh-keygen, -q, -t, ed25519, -N, "", -C, "{{ lab_name }}", -f, "{{ lab_directory }}/key"]
        creates: "{{ lab_directory }}/key"

    # Without a gateway, this machine would have no address on an internal network.
    - name: Create a network with no way out
      ansible.builtin.command:
        cmd: >-
          podman network create --label {{ lab_label }} --internal --disable-dns
          --subnet {{ lab_subnet }} --gateway {{ lab_gateway }} {{ lab_name }}
      changed_when: true

    - name: Create the volume that stands for an NFS /home
      ansible.builtin.command:
        cmd: podman volume create --label {{ lab_label }} {{ lab_name }}-home
      changed_when: true

    # SYS_ADMIN is for sethostname() and umount(); sshd needs the other two, AUDIT_WRITE to open a terminal.
    - name: Start the containers
      ansible.builtin.command:
        cmd: >-
          podman run --detach --pull never --label {{ lab_label }} --name {{ lab_name }}-{{ item.key }}
          --network {{ lab_name }} --ip {{ item.value.address }} --hostname {{ item.key }} --no-hosts --dns none
          --cap-add SYS_ADMIN,SYS_CHROOT,AUDIT_WRITE
          --volume {{ lab_name }}-home:/home
          {% if item.value.platform_python | default(false) %}
          --volume {{ lab_python36 | quote }}:/opt/python3.6:ro
          {% endif %}
          {{ lab_run_options | map('quote') | join(' ') }}
          {{ lab_image.stdout }} sh -c {{ lookup('ansible.builtin.template', 'boot.sh.j2') | quote }}
        expand_argument_vars: false
      loop: "{{ lab_nodes | dict2items }}"
      loop_control:
        label: "{{ item.key }}"
      changed_when: true

    - name: Wait for sshd
      ansible.builtin.wait_for:
        host: "{{ item.value.address }}"
        port: 22
        search_regex: OpenSSH
        timeout: 60
        msg: sshd did not start. See `podman logs {{ lab_name }}-{{ item.key }}`.
      loop: "{{ lab_nodes | dict2items }}"
      loop_control:
        label: "{{ item.key }}"

    - name: Read the host keys, without trusting the network
      ansible.builtin.command:
        cmd: podman exec {{ lab_name }}-{{ item }} cat /etc/ssh/ssh_host_ed25519_key.pub
      loop: "{{ lab_nodes | list }}"
      register: lab_host_keys
      changed_when: false

    - name: Write the SSH settings and the inventory
      ansible.builtin.template:
        src: "{{ item | basename }}.j2"
        dest: "{{ lab_directory }}/{{ item }}"
        mode: "0600"
      loop:
        - known_hosts
        - ssh_config
        - inventory/cluster.yml
