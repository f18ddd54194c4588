---
- name: Render the name and trust repairs
  muster_stage:
