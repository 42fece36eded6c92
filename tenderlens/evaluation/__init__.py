"""Back-tests of the rankings on an installation's own tenders, split in time."""
