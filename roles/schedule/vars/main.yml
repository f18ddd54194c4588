---
schedule_settings_file: /etc/muster/{{ schedule_name }}.yml
schedule_cron_file: /etc/cron.d/{{ schedule_name }}
schedule_unit: /etc/systemd/system/{{ schedule_name }}
schedule_mark: "# Written by Muster's role schedule, which will overwrite any edit."
schedule_chosen: >-
  {{ 'none' if schedule_state == 'absent'
     else schedule_backend if schedule_backend != 'auto'
     else 'systemd' if schedule_systemd.stat.exists else 'cron' }}
