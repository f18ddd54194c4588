---
lab_subnet: 10.213.5.0/24
lab_gateway: 10.213.5.1
lab_packages:
  - ldap-utils
  - libnss-sss
  - libpam-sss
  - libsasl2-modules-gssapi-mit
  - pamtester
  - samba-ad-dc
  - samba-ad-provision
  - sssd-ad
lab_variables:
  muster_state_dir: "{{ lab_directory }}/state"

lab_nodes:
  dc: {address: 10.213.5.10, group: servers}
