- hosts: all
  tasks:
    - name: Compare the tenants with those before this change
      ansible.builtin.shell:
        chdir: "{{ zuul.project.src_dir }}"
        cmd: |
          set -e
          before=$(mktemp -d)
          git worktree add --detach "$before/tree" "$BASE"
          config-update generate --dir "$before/tree" -f "$before/tree/zuul-settings.yaml" > "$before/main.yaml" || true
          config-update generate --dir . -f zuul-settings.yaml --against "$before/main.yaml" --since "$BASE" > /dev/null
      environment:
        # Zuul points origin at the state before the change.
        BASE: "origin/{{ zuul.branch }}"
