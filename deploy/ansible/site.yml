# ansible-playbook -i inventory site.yml -e envforge_program=... -e envforge_manifest=... -e envforge_mirror=...
- name: Set up the lab's environments
  hosts: all
  gather_facts: false
  roles: [envforge]
