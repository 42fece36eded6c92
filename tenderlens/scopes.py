"""What a key of each scope may do. Searching needs no key."""

SCOPES = {
    "write": {"write"},
    "review": {"review"},
    "admin": {"write", "review", "admin"},
}
