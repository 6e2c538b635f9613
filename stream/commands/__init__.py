"""One module for each command. Each imports its heavy parts when it runs, so help is quick."""
