"""One file for each setting of a variant that changes what its actions do."""
