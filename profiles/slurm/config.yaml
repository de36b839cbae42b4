# docs/clusters.md says what a site must change.
executor: slurm
jobs: 200
retries: 2 # Each retry asks for more memory and time.
keep-going: true
latency-wait: 60 # seconds for a file to show on a shared file system
local-cores: 2 # for gain tuning, figures and tables
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition
