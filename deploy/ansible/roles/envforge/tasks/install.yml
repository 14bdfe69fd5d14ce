- name: Require envforge_program
  ansible.builtin.assert:
    that: envforge_program | length > 0
    fail_msg: Set envforge_program to the tarball that `scripts/package tarball` makes.
    quiet: true

- name: Make its folder
  ansible.builtin.file:
    path: "{{ envforge_folder }}/envforge/bin"
    state: directory
    mode: "0755"
  register: envforge_bin

- name: Name the program
  ansible.builtin.set_fact:
    envforge_command: "{{ envforge_bin.path }}/envforge"
    envforge_root: "{{ envforge_bin.path | dirname }}"

- name: Copy it
  ansible.builtin.copy:
    src: "{{ envforge_program }}"
    dest: "{{ envforge_root ~ '/envforge.tar.gz' if envforge_program.endswith('.tar.gz') else envforge_command }}"
    mode: "0755"
  register: envforge_copied

# tar's comparison sees a change whenever owners or modes differ from the archive's, so the files are compared.
- name: Unpack it if it differs
  when: envforge_program.endswith('.tar.gz') and not (ansible_check_mode and envforge_copied is changed)
  ansible.builtin.shell:
    chdir: "{{ envforge_root }}"
    cmd: >-
      tar -xOf envforge.tar.gz envforge/bin/envforge | cmp -s - bin/envforge && {{ 'false' if envforge_copied is changed else 'exit 0' }};
      echo differs; {{ 'true' if ansible_check_mode else 'tar -xf envforge.tar.gz --strip-components=1 --no-same-owner' }}
  register: envforge_unpacked
  changed_when: envforge_unpacked.stdout == 'differs'
  check_mode: false

- name: Note whether it is new
  ansible.builtin.set_fact:
    envforge_installed: {changed: "{{ envforge_copied is changed or envforge_unpacked is changed }}"}
