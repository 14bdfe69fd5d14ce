# Ansible runs no further task for a host that it cannot reach, so the old result is replaced first.
- name: Note that the host has not answered yet
  when: envforge_manifest | length > 0 and envforge_check | bool and not ansible_check_mode
  ansible.builtin.include_tasks: keep.yml
  vars:
    envforge_kept_file: "checks/{{ inventory_hostname }}.json"
    envforge_kept_text: "{{ {'ok': false, 'answered': false, 'time': now(utc=true, fmt='%Y-%m-%dT%H:%M:%SZ')} | to_json | string }}"
    envforge_kept_quietly: true

- name: Install envforge
  ansible.builtin.import_tasks: install.yml

# In check mode, a host without envforge cannot be asked anything.
- name: Use envforge
  when: not (ansible_check_mode and envforge_installed is changed)
  environment: "{{ envforge_environment }}"
  block:
    - name: Describe the host
      ansible.builtin.command:
        argv: ["{{ envforge_command }}", probe]
      register: envforge_probe
      changed_when: false
      check_mode: false

    - name: Keep its host file
      ansible.builtin.include_tasks: keep.yml
      vars:
        envforge_kept_file: "hosts/{{ inventory_hostname }}.yaml"
        envforge_kept_text: "{{ envforge_probe.stdout }}"

    - name: Follow the lock
      ansible.builtin.import_tasks: environment.yml
      when: envforge_manifest | length > 0
