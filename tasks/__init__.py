"""The tasks that teams are given, bugs in code or questions: finding, reading, making and proving them."""
