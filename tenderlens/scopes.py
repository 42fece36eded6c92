"""What a key of each scope may do. Searching needs no key."""

SCOPES = {
    "write": {"write"},
    "review": {"review"},
    "metrics": {"metrics"},
    "admin": {"write", "review", "metrics", "admin"},
}
