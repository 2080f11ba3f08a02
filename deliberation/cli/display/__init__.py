"""The tables, summaries and transcripts that commands print. A command imports these only when it runs."""
