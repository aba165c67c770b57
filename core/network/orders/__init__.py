"""Tables of orders: reading them as states, completing them, and what past ones say."""
