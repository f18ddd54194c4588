"""What a slurm.conf means, however it is written."""

REPEATABLE = ("slurmctldhost", "prolog", "epilog", "prologslurmctld", "epilogslurmctld")
