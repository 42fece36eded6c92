"""The rankings. Everything here reads a `Snapshot` and is told the time: no I/O and no clock of its own."""
