"""What a job does around its own work, and the jobs that compute no result."""
