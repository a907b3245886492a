"""What a run of an agent has done so far, and the limits on it. No I/O and no clock."""
