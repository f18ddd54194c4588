---
- name: Render the server's repairs
  muster_stage:
