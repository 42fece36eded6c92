from tenderlens import moments
from tests.harness import ids


class Clock:
    def __init__(self, when):
        self.set(when)

    def __call__(self):
        return self.now

    def set(self, when):
        self.now = moments.start(when)


class Visitor:
    """A new profile, seen through the API."""

    def __init__(self, site, **interests):
        self.site, self.profile = site, site.client.post("/api/v1/profiles", json=interests).json
        assert "secret" in self.profile, self.profile
        self.path = f"/profiles/{self.profile['id']}"
        self.headers = {"Authorization": f"Bearer {self.profile['secret']}"}

    def get(self, path="", **parameters):
        return self.site.get(self.path + path, self.headers, **parameters)

    def send(self, method, path="", **body):
        return self.site.client.open(f"/api/v1{self.path}{path}", method=method, json=body, headers=self.headers)

    def feed(self, **parameters):
        return ids(self.get("/feed", **parameters))

    def titles(self, **parameters):
        return [hit["title"] for hit in self.get("/feed", **parameters)["results"]]

    def react(self, tender, action):
        response = self.send("POST", "/feedback", tender=tender, action=action)
        assert response.status_code == 204, response.text

    def follow(self, email="", kind="search", name="", **parameters):
        response = self.send("POST", "/searches", name=name, kind=kind, parameters=parameters, email=email)
        assert response.status_code == 201, response.text
        return response.json


def won(title, supplier, value=None, currency="GBP", id="", day="2030-02-01", **fields):
    """A tender with its award."""
    award = {"supplier": supplier, "supplier_id": id, "date": day, "value": value, "currency": currency}
    return {"title": title, "published": "2030-01-01", "awards": [award]} | fields


def offer(title, **fields):
    """A tender that is open on 1 May 2031."""
    return {"title": title, "published": "2031-04-20", "deadline": "2031-06-12"} | fields


OTHER_WORK = [
    offer(title)
    for title in (
        "School meals catering",
        "Dental chairs",
        "Payroll software",
        "Road salt",
        "Legal advice",
        "Library books",
        "Ambulance tyres",
        "Translation of leaflets",
    )
]
