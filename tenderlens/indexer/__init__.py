"""From the store to all that is searched. `indexer.Indexer` writes it and `snapshot.Snapshot` reads it."""
