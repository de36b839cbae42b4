"""Running a study under Snakemake."""
