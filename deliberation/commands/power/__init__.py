"""`deliberate power`: how many replicates an effect needs, and what a budget can detect."""
