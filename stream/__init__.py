"""What moves text: the service, the in-process runner, readers, writers and commands."""
