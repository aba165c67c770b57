"""What past orders say about a new one."""
