"""The editors of rules, prices and a budget. They serve any study whose brief has those fields."""
