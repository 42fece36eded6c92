"""Invented histories, stored without being indexed."""

import random
from datetime import date, timedelta

from tenderlens import store
from tenderlens.tender import Category, Complaint, Tender

START = date(2021, 1, 4)
GOODS = ["office chairs", "road salt", "laptops", "school meals", "security guards", "window cleaning"]


def on(day):
    return str(START + timedelta(day))


def keep(site, records):
    store.load(site.lens.database, records)
    return site.lens.risk


def history(days=range(0, 600, 3), daily=10, methods=("open", "direct"), seed=0):
    """Complaints follow the first method, the buyer Harrow and security guards, and never the value."""
    chance, records = random.Random(seed), []
    for day in days:
        for place in range(daily):
            goods, method = chance.randrange(len(GOODS)), chance.choice(methods)
            buyer = chance.choice(["Harrow", "Ashby", "Brill", "Colne", "Deal"])
            tender = Tender(
                id=f"{day}-{place}",
                title=f"Supply of {GOODS[goods]}",
                buyer=buyer,
                method=method,
                categories=(Category(f"{goods + 3}2210000", "CPV"),),
                value=round(chance.lognormvariate(10, 1)),
                currency="EUR",
                published=on(day),
            )
            records.append(tender)
            if chance.random() < (0.1 + 0.5 * (buyer == "Harrow") + 0.3 * (goods == 4)) * (method == methods[0]):
                verdict = "upheld" if chance.random() < 0.7 else "rejected"
                records.append(Complaint(tender_id=tender.id, filed=on(day + 4), verdict=verdict, decided=on(day + 20)))
    return records
