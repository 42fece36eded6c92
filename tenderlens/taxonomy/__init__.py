"""Topics and categories as people see them, and sectors: keyword lists that they can read and edit."""
