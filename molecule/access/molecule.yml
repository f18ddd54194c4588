---
# Real slapd, SSSD, munge and Slurm, under systemd. Each step of the sequence starts where the one before it ended.
prerun: false

ansible:
  env:
    CONTAINERS_CONF: ${MOLECULE_PROJECT_DIRECTORY}/molecule/lab/containers.conf
    XDG_CONFIG_HOME: ${MOLECULE_EPHEMERAL_DIRECTORY}/config
    XDG_STATE_HOME: ${MOLECULE_EPHEMERAL_DIRECTORY}/state
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/roles
    ANSIBLE_LIBRARY: ${MOLECULE_PROJECT_DIRECTORY}/library
    ANSIBLE_ACTION_PLUGINS: ${MOLECULE_PROJECT_DIRECTORY}/plugins/action
  playbooks:
    create: ../lab/create.yml
    destroy: ../lab/destroy.yml

verifier:
  name: testinfra
  options:
    config-file: ../pytest.ini

scenario:
  test_sequence:
    - destroy
    - create
    - prepare
    - verify before
    - converge
    - idempotence
    - verify repaired
    - verify
    - verify joining
    - destroy
  create_sequence: [create, prepare]
  check_sequence: [create, prepare, verify before]
  converge_sequence: [create, prepare, converge]
  destroy_sequence: [destroy]
