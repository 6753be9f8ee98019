"""Docker or Podman, for systems that cannot confine student code themselves."""
