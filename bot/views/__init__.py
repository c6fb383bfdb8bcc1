"""Ways to show a plan or a run: a table, JSON, a picture, and the live view. Text from a file stays plain text."""
