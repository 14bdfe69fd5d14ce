- name: Name the manifest's place
  ansible.builtin.set_fact:
    envforge_project: "{{ envforge_root }}/projects/{{ envforge_manifest | basename | splitext | first }}"
    envforge_files: "{{ [envforge_manifest | basename, (envforge_manifest | basename | splitext | first) ~ '.lock'] + envforge_inputs }}"

- name: Copy the manifest, its lock and its inputs
  ansible.builtin.copy:
    src: "{{ [envforge_manifest | dirname, item] | path_join }}"
    dest: "{{ envforge_project }}/{{ item | dirname }}/"
    mode: preserve
  loop: "{{ envforge_files }}"
  register: envforge_sent

# After a driver update this installs the lock's entry for the new driver, as the rest of the lab has it.
- name: Create or regenerate the environment
  when: not (ansible_check_mode and envforge_sent is changed)
  ansible.builtin.command:
    argv: >-
      {{ [envforge_command, 'create', envforge_project ~ '/' ~ envforge_files[0], '--locked', '--json']
         + (['--mirror', envforge_mirror] if envforge_mirror else [])
         + (['--allow-build'] if envforge_allow_build | bool else [])
         + ([] if envforge_check | bool else ['--no-check'])
         + (['--dry-run'] if ansible_check_mode else []) }}
  register: envforge_created
  changed_when: envforge_created.rc == 0 and (envforge_created.stdout | from_json).changed
  failed_when: false
  check_mode: false

- name: Check it
  when: envforge_check | bool and not ansible_check_mode and envforge_created.rc == 0
  ansible.builtin.command:
    argv: >-
      {{ [envforge_command, 'check', (envforge_created.stdout | from_json).name, '--json']
         + (['--require-gpu'] if envforge_require_gpu | bool else []) }}
  register: envforge_checked
  changed_when: false
  failed_when: false

# Timings differ at every run, and a new result changes nothing on the host.
- name: Keep the result
  when: envforge_check | bool and not ansible_check_mode
  ansible.builtin.include_tasks: keep.yml
  vars:
    envforge_kept_file: "checks/{{ inventory_hostname }}.json"
    envforge_kept_text: "{{ envforge_checked.stdout | default(envforge_created.stdout) | string }}"
    envforge_kept_quietly: true

- name: Fail if envforge did
  when: envforge_created.rc | default(0) != 0 or envforge_checked.rc | default(0) != 0
  ansible.builtin.fail:
    msg: "{{ envforge_created.stderr_lines[-12:] if envforge_created.rc != 0 else (envforge_checked.stdout | from_json).findings }}"
