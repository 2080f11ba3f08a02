"""The Lewis signaling game: a sender and a receiver invent a code."""
