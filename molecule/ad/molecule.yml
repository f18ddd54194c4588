---
# A real Samba AD domain controller, and SSSD's ad provider beside it.
prerun: false

ansible:
  env:
    CONTAINERS_CONF: ${MOLECULE_PROJECT_DIRECTORY}/molecule/lab/containers.conf
    XDG_CONFIG_HOME: ${MOLECULE_EPHEMERAL_DIRECTORY}/config
    XDG_STATE_HOME: ${MOLECULE_EPHEMERAL_DIRECTORY}/state
  playbooks:
    create: ../lab/create.yml
    destroy: ../lab/destroy.yml

verifier:
  name: testinfra
  options:
    config-file: ../pytest.ini

scenario:
  test_sequence: [destroy, create, prepare, verify, destroy]
  create_sequence: [create, prepare]
  destroy_sequence: [destroy]
