"""Write the fictional tenders that `tenderlens serve example` shows. Every buyer, supplier and event is invented.

Usage: python examples/make_example.py tenderlens/example
"""

import csv
import random
import sys
import tomllib
from datetime import date, timedelta
from pathlib import Path

TRADES = tomllib.loads(Path(__file__).with_name("trades.toml").read_text("utf-8"))["trade"]
# name, type, region, and how likely its tenders are to draw a complaint
BUYERS = {
    "en": [
        ("Alderwick Borough Council", "municipality", "North", 0.05),
        ("Brackenmoor Town Council", "municipality", "North", 0.35),
        ("Corrowdale Hospital Trust", "health", "Midlands", 0.1),
        ("Dunmarrow Health Board", "health", "South", 0.05),
        ("Eastling Vale University", "education", "South", 0.05),
        ("Office of Imaginary Works", "central", "Midlands", 0.2),
    ],
    "fr": [
        ("Ville de Sainte-Brumelle", "municipality", "Val-Brumeux", 0.1),
        ("Régie du Lac-Songe", "utility", "Val-Brumeux", 0.1),
    ],
    "es": [
        ("Municipalidad de Valdesueño", "municipality", "Sierra Clara", 0.2),
        ("Hospital de Puerto Nube", "health", "Sierra Clara", 0.1),
    ],
}
PLACES = {
    "en": ["town hall", "libraries", "north campus", "leisure centre", "riverside estate", "market quarter", "clinics"],
    "fr": ["secteur nord", "centre-ville", "quartier du port", "secteur des collines"],
    "es": ["sede central", "zona norte", "barrio del puerto", "clínicas rurales"],
}
CURRENCIES = {"en": "GBP", "fr": "CAD", "es": "EUR"}
TERMS = {
    "en": "Bids must be sent through the buyer's portal before the deadline, and late bids will not be opened. Bidders "
    "must hold public liability insurance and accept the standard conditions of contract. This notice is fictional.",
    "fr": "Les soumissions doivent parvenir avant la date limite, accompagnées d'une garantie et d'une preuve "
    "d'assurance responsabilité. Cet avis est fictif.",
    "es": "Las ofertas deben presentarse antes del cierre, junto con la garantía de participación y la declaración "
    "jurada. Este anuncio es ficticio.",
}
FIRST_DAY, DAYS, PAST, OPEN = date(2024, 1, 8), 1_000, 340, 60
chance = random.Random(1)


def tender(number, published, days_open):
    trade = chance.choice(TRADES)
    language, code, label = trade["language"], trade["code"], trade["label"]
    buyer, buyer_type, region, risk = chance.choice(BUYERS[language])
    if chance.random() < 0.1:  # as real buyers do, file it under something too general
        code, label = "98390000", "Other services"
    row = {
        "id": f"T-{number}",
        "reference": f"{''.join(word[0] for word in buyer.split()).upper()}-{published.year}-{number:04}",
        "title": f"{chance.choice(trade['titles'])}, {chance.choice(PLACES[language])}",
        "description": ". ".join(chance.sample(trade["needs"], 3)) + f".\n\n{TERMS[language]}",
        "buyer": buyer,
        "buyer_type": buyer_type,
        "region": region,
        "method": chance.choice(["open", "open", "open", "selective", "direct"]),
        "category_scheme": "CPV",
        "category": code,
        "category_label": label,
        "value": round(trade["typical_value"] * chance.lognormvariate(0, 0.6), -3),
        "currency": CURRENCIES[language],
        "published": published,
        "deadline": published + timedelta(days_open),
        "language": language,
        "items": chance.randint(1, 8),
        "url": f"https://tenders.example/notices/{number}",
    }
    return row, trade["suppliers"], risk + 0.3 * (days_open < 15) + 0.1 * (row["value"] > 300_000)


def award(row, suppliers):
    supplier = suppliers[(len(row["buyer"]) + (chance.random() < 0.25)) % 2]  # buyers have their favourites
    return {
        "tender_id": row["id"],
        "supplier_id": "S-" + "".join(filter(str.isalpha, supplier.split()[0])).upper(),
        "supplier": supplier,
        "date": row["deadline"] + timedelta(chance.randint(10, 30)),
        "value": round(row["value"] * chance.uniform(0.8, 1.05), -2),
        "currency": row["currency"],
    }


def main(folder):
    tenders, awards, complaints = [], [], []
    for number in range(1, PAST + 1):
        published = FIRST_DAY + timedelta(number * DAYS // PAST // 14 * 14)  # several a day, for a review queue
        row, suppliers, risk = tender(number, published, chance.choice([10, 21, 30, 30, 35]))
        tenders.append(row | {"bids": 1 if chance.random() < risk else chance.randint(2, 7)})
        if number % 40 == 0:
            tenders[-1]["status"] = "cancelled"
        elif number % 10:
            awards.append(award(row, suppliers))
        if chance.random() < risk:
            filed = published + timedelta(chance.randint(2, 9))
            upheld = chance.choice(["true", "true", "true", "false", "withdrawn"])
            complaints.append(
                {"tender_id": row["id"], "filed": filed, "upheld": upheld, "decided": filed + timedelta(21)}
            )
    for number in range(PAST + 1, PAST + OPEN + 1):  # deadlines years apart, so that some stay open for long
        published = FIRST_DAY + timedelta(DAYS + 14 + (number - PAST) // 10 * 10)
        tenders.append(tender(number, published, 75 + (number * 7 % OPEN) ** 2)[0])

    last = tenders[-1]
    amended = {"id": f"{last['id']}/1", "published": last["published"] + timedelta(7), "value": last["value"] + 20_000}
    tenders.append(last | amended | {"deadline": f"{last['deadline'] + timedelta(1_500)}T12:00:00+01:00"})
    salt = {
        "description": f"Deliver rock salt in bulk for winter gritting.\n\n{TERMS['en']}",
        **dict(zip(("buyer", "buyer_type", "region"), BUYERS["en"][0], strict=False)),
        "category": "34927100",
        "category_label": "Road salt",
        "language": "en",
        "currency": "GBP",
        "deadline": date(2032, 9, 30),
    }
    for depot in range(1, 6):
        tenders.append(
            last | salt | {"id": f"SALT-{depot}", "reference": f"ABC-S{depot}", "title": f"Road salt, depot {depot}"}
        )

    for name, rows in (("tenders", tenders), ("awards", awards), ("complaints", complaints)):
        with (folder / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list({column: None for row in rows for column in row}), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
