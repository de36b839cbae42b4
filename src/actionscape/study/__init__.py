"""From a config to a plan of jobs. Every cluster job imports this, so it stays light."""
