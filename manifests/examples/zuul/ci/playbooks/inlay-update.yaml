- hosts: all
  tasks:
    - name: Write the kubeconfig
      ansible.builtin.copy:
        content: "{{ inlay.kubeconfig }}"
        dest: "{{ ansible_user_dir }}/inlay.kubeconfig"
        mode: "0600"
      no_log: true

    - name: Start the Job, and wait for its result
      block:
        - ansible.builtin.command:
            cmd: config-update trigger --name zuul -n sf --ref {{ zuul.newrev | default(zuul.branch) | quote }} --wait
          environment:
            KUBECONFIG: "{{ ansible_user_dir }}/inlay.kubeconfig"
      always:
        - ansible.builtin.file:
            path: "{{ ansible_user_dir }}/inlay.kubeconfig"
            state: absent
