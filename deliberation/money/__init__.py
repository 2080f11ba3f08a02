"""What calls cost: prices, estimates before a run, the cap during it, and the bill after it."""
