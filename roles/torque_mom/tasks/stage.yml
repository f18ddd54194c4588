---
- name: Render the MOM's repairs
  muster_stage:
