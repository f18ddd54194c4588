---
- name: Install or remove the schedule
  tags: [muster, schedule]
  block:
    - name: Refuse a value that a unit or a crontab would read as more than text
      ansible.builtin.assert:
        that: lookup('ansible.builtin.vars', item.name) | string is match(item.form ~ '\Z')
        fail_msg: "{{ item.name }} must be {{ item.expected }}"
        quiet: true
      loop:
        - {name: schedule_name, form: '[A-Za-z0-9][A-Za-z0-9_-]{0,63}', expected: "letters, digits, - and _"}
        - {name: schedule_user, form: '\w[\w.@-]*', expected: a user's name}
        - {name: schedule_command, form: '/[\w @+=:,./-]+', expected: "an absolute path without quotes, $, % or \\"}
        - {name: schedule_on_calendar, form: '[\w *~+:,./-]+', expected: a calendar event such as Mon..Fri 03:00}
        - {name: schedule_cron, form: '@[a-z]+|[\w*,/-]+( +[\w*,/-]+){4}', expected: five fields such as 0 3 * * *}
        - {name: schedule_time_limit, form: '[1-9]\d*', expected: a positive number of minutes}
      loop_control:
        label: "{{ item.name }}"

    - name: Look for a running systemd
      ansible.builtin.stat:
        path: /run/systemd/system
      register: schedule_systemd

    - name: Look for files of this name that the role did not write
      ansible.builtin.command:
        argv:
          - grep
          - --no-messages
          - --files-without-match
          - --fixed-strings
          - "{{ schedule_mark }}"
          - "{{ schedule_cron_file }}"
          - "{{ schedule_unit }}.service"
          - "{{ schedule_unit }}.timer"
          - /usr/lib/systemd/system/{{ schedule_name }}.service
      register: schedule_foreign_files
      check_mode: false
      changed_when: false
      failed_when: false

    - name: Refuse to overwrite a file that the role did not write
      ansible.builtin.assert:
        that: not schedule_foreign_files.stdout
        fail_msg: "{{ schedule_foreign_files.stdout_lines | join(', ') }} is not Muster's: choose another schedule_name"
        quiet: true

    - name: Write the settings
      ansible.builtin.import_tasks: settings.yml
      when: schedule_state == 'present'

    - name: Install or remove the timer
      ansible.builtin.import_tasks: systemd.yml

    - name: Install the cron job
      ansible.builtin.template:
        src: cron.j2
        dest: "{{ schedule_cron_file }}"
        owner: root
        mode: "0644"
      when: schedule_chosen == 'cron'

    - name: Remove what is no longer wanted
      ansible.builtin.file:
        path: "{{ item }}"
        state: absent
      loop: >-
        {{ ([schedule_cron_file] if schedule_chosen != 'cron' else [])
           + ([schedule_settings_file] + [schedule_textfile] | select('match', '/.*[.]prom$') | list
              if schedule_state == 'absent' else []) }}
