"""One function for each rule of the workflow: plain settings and paths in, a file out."""
