"""Something of every kind that users put in, all fictional, and how to see that it is there."""

from tests.harness import ids

PRIVATE_NAME, PRIVATE_NOTE = "Quillfeather Roofing", "Zeppelin invoices"


def furnish(lens):
    """Returns the secrets that it was given."""
    lens.load("example")
    lens.upsert([{"id": "a/1", "title": "Hovercraft hire", "buyer": "Alderwick Council"}])
    lens.delete("T-9")
    secrets = {scope: lens.create_key(scope, "fictional") for scope in ("write", "review", "metrics", "admin")}
    lens.sectors.add("Marine", "hovercraft")
    profile = lens.profiles.create({"name": PRIVATE_NAME, "keywords": ["roof"]})
    lens.profiles.react(profile.secret, "T-7", "save")
    search = lens.alerts.save(profile.secret, {"name": PRIVATE_NAME, "parameters": {"q": "roof"}})
    model = lens.risk.models.train()
    lens.risk.give_verdict("T-7", verdict="escalated", note=PRIVATE_NOTE)
    return secrets | {
        "profile_id": profile.id,
        "profile": profile.secret,
        "search_id": search.id,
        "atom": search.atom,
        "calendar": profile.calendar,
        "model": model.id,
    }


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def check_furniture(site, secrets):
    """Through the API, with the keys of the installation that it came from."""
    assert site.get("/search", fold="false")["total"] == 406
    assert site.client.get("/api/v1/tenders/T-9").status_code == 404
    assert site.search(sector="Marine") == site.search('"hovercraft"') == ["a/1"]
    assert site.similar("T-7", ranker="lda")
    own, profile = bearer(secrets["profile"]), f"/profiles/{secrets['profile_id']}"
    assert site.get(profile, own)["name"] == PRIVATE_NAME
    assert ids(site.get(f"{profile}/saved", own, status="all")) == ["T-7"]
    assert [search["name"] for search in site.get(f"{profile}/searches", own)] == [PRIVATE_NAME]
    assert [site.client.get(secrets[feed]).status_code for feed in ("atom", "calendar")] == [200, 200]
    reviewer = bearer(secrets["review"])
    assert site.get("/risk-model", reviewer)["id"] == secrets["model"]
    risk = site.get("/tenders/T-7/risk", reviewer)
    assert 0 <= risk["score"] <= 1
    assert [verdict["note"] for verdict in risk["verdicts"]] == [PRIVATE_NOTE]
    assert site.lens.keys.find(secrets["write"]).scope == "write"
