"""The space of forms, and the search for those nearest to a wish."""
