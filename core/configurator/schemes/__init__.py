"""What the schemes contain."""
