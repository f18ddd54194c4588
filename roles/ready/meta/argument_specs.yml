---
argument_specs:
  main:
    short_description: Say whether nodes can take jobs, and fail each that can't
    options:
      muster_ready_hosts:
        description: The hosts, ranges and groups to judge, as a list or with commas. By default, all hosts of the play.
        type: raw
      muster_job_as:
        description: Also run a test job on each node that is otherwise ready, as this user. Never in check mode.
        type: str
      muster_job_time_limit:
        description: The seconds to wait for the test jobs, before they are cancelled. The default is 180.
        type: int
