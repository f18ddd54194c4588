---
# A scenario overrides these in its vars/lab.yml, where it must also set:
#
#   lab_subnet: a network of its own
#   lab_gateway: this machine's address in it
#   lab_nodes:
#     NAME:
#       address: in lab_subnet
#       group: its inventory group
#       requiretty: true         optional: sudo refuses to run without a terminal
#       platform_python: true    optional: its only Python is 3.6, at /usr/libexec/platform-python

# Another suite costs CI a second bootstrap.
lab_suite: trixie
lab_packages: []
lab_domain: cluster.test
lab_user: admin
lab_variables: {}  # For the inventory.

# For systemd: /sbin/init and [--systemd=always].
lab_command: /usr/sbin/sshd -D -e
lab_run_options: [--init]
lab_idle_units: []  # Those that their packages enable, and that must not start at boot.

lab_name: muster-{{ lookup('ansible.builtin.env', 'MOLECULE_SCENARIO_NAME') }}
lab_label: muster.lab={{ lab_name }}
lab_directory: "{{ lookup('ansible.builtin.env', 'MOLECULE_EPHEMERAL_DIRECTORY') }}"
lab_python36: "{{ lab_directory }}/python3.6"
