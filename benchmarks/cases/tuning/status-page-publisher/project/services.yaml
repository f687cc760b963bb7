- name: Search
  state: up
  since: 2025-05-02 08:15
- name: Uploads
  state: degraded
  since: 2025-06-11 17:40
