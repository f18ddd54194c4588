---
# A cluster on disk, in demo/. Nothing connects to these hosts.
#   node02, node03   "Post job file processing error": a slash too many in $usecp
#   node05           "Execution server rejected request": a clone that kept node04's name
#   node07           the same message: it still trusts the old server
all:
  vars:
    muster_root: demo/hosts/{{ inventory_hostname }}
  children:
    servers:
      hosts:
        head:
    logins:
      hosts:
        login1:
    compute:
      hosts:
        node[01:08]:
