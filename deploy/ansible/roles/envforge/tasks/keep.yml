- name: Keep a file on the controller
  delegate_to: localhost
  become: false
  block:
    - name: Make its folder
      ansible.builtin.file:
        path: "{{ envforge_results }}/{{ envforge_kept_file | dirname }}"
        state: directory
        mode: "0755"
      changed_when: false

    - name: Write it
      ansible.builtin.copy:
        content: "{{ envforge_kept_text | string }}\n"
        dest: "{{ envforge_results }}/{{ envforge_kept_file }}"
        mode: "0644"
      register: envforge_kept
      changed_when: envforge_kept is changed and not envforge_kept_quietly | default(false)
