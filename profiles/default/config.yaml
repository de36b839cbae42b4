# Snakemake always reads this file, and its keys override those of any --profile, so it stays minimal.
scheduler: greedy
# Each result stores a digest of its settings and code, which decides what reruns. Snakemake's own records
# would rerun finished work, for example after copying results from a cluster.
rerun-triggers: [mtime]
rerun-incomplete: true
