"""How our code is compiled, loaded, seeded and watched while it runs."""
