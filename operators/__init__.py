"""The algorithms and their training: state machines that know nothing of Kafka."""
