"""The portal as a client without a browser sees it."""

import lxml.html


def read(site, path, status=200, headers=None, **parameters):
    response = site.client.get(path, query_string=parameters or None, headers=headers)
    assert response.status_code == status, response.text
    assert response.mimetype == "text/html"
    return lxml.html.fromstring(response.text)


def text(element):
    return " ".join(element.text_content().split())


def listed(page):
    return page.xpath("//a/@data-tender")


def link(page, label):
    return next(one.get("href") for one in page.iter("a") if text(one) == label)


def send(site, path, headers=None, **fields):
    """A form, with the token that a page of the portal gave."""
    token = read(site, "/sign-in").xpath("//input[@name='token']/@value")[0]
    return site.client.post(path, data={"token": token, **fields}, headers=headers)


def sign_in(site, scope):
    assert send(site, "/sign-in", key=site.lens.create_key(scope)).status_code == 303
