---
# A controller with real systemd and cron looks after a small TORQUE cluster.
prerun: false

ansible:
  env:
    CONTAINERS_CONF: ${MOLECULE_PROJECT_DIRECTORY}/molecule/lab/containers.conf
    ANSIBLE_ROLES_PATH: ${MOLECULE_PROJECT_DIRECTORY}/roles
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
    - converge
    - idempotence
    - verify
    - destroy
  create_sequence: [create, prepare]
  check_sequence: [create, prepare]
  converge_sequence: [create, prepare, converge]
  destroy_sequence: [destroy]
