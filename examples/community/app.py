"""A community's posts, in the order that suits one member. The ranking is the one behind `ranker=propensity`.

python examples/community/app.py [FOLDER] [PORT]     # FOLDER has users.csv, interest.csv and posts.csv
"""

import sys
import time
from collections import defaultdict
from datetime import UTC
from math import nan
from pathlib import Path

from dateutil import parser
from flask import Flask, abort, request
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from werkzeug.exceptions import HTTPException

from tenderlens import moments
from tenderlens.recommend.propensity import Item, Person, Tuning, rank_threads
from tenderlens.sources import ReadOptions, delimited
from tenderlens.sources.files import File
from tenderlens.sources.table import Broken

YEAR = 365.25 * moments.DAY
TOPICS = 5


def create_app(folder=Path(__file__).parent / "data", tuning=None):
    born = {user["uid"]: instant(user["dob"]) for user in read(Path(folder, "users.csv"), "uid", "dob")}
    liked = defaultdict(set)
    for row in read(Path(folder, "interest.csv"), "uid", "interest"):
        liked[row["uid"]].add(row["interest"])
    posts = read(Path(folder, "posts.csv"), "uid", "post_time", "text", "post_id", "parent_id")
    by_id = {post["post_id"]: post for post in posts}
    items = [
        Item(id, thread_of(id, by_id), post["uid"], topic, instant(post["post_time"]))
        for (id, post), topic in zip(by_id.items(), top_topics(by_id.values()), strict=True)
    ]
    app = Flask(__name__)

    @app.get("/")
    @app.get("/<uid>/<date>")
    def ranked(uid=None, date=None):
        uid, date = uid or request.args.get("uid"), date or request.args.get("date")
        if uid not in born:
            abort(404 if uid else 400, "Give the `uid` of a member.")
        try:
            as_of = moments.start(date) if date else int(time.time())
        except ValueError:
            abort(400, "Write `date` as 2031-06-12 or 2031-06-12 18:00:00.")
        people = {id: Person(liked[id], [(as_of - birthday) / YEAR]) for id, birthday in born.items()}
        return [
            by_id[item.id] | {"thread": thread.id, "topic": item.topic, "score": thread.score}
            for thread in rank_threads(people, items, uid, as_of, tuning or Tuning())
            for item in thread.items
        ]

    @app.errorhandler(HTTPException)
    def explain(error):
        return {"error": error.description}, error.code

    return app


def read(path, *columns):
    """With tenderlens's reader, which finds the encoding, the separator and the header."""
    table = delimited.table(File(path, path.name), ReadOptions())
    header = [name.lower().replace(" ", "_") for name in table.header]
    if missing := set(columns) - set(header):
        raise SystemExit(f"{path} lacks the columns {', '.join(sorted(missing))}.")
    for line, cells in table.rows():
        if isinstance(cells, Broken):
            raise SystemExit(f"{path}, line {line}: {cells.cause}.")
        yield dict(zip(header, map(str.strip, cells), strict=True))


def instant(cell):
    """Dates like 3/4/1990 have the day first."""
    if not cell:
        return nan
    when = parser.parse(cell, dayfirst=not cell[:4].isdecimal())
    return when.replace(tzinfo=when.tzinfo or UTC).timestamp()


def thread_of(id, posts):
    """The post that started it: a `parent_id` of 0 starts a thread, and a reply may answer a reply."""
    chain = [id]
    while chain[-1] in posts and (parent := posts[chain[-1]]["parent_id"]) not in ("0", "", *chain):
        chain.append(parent)
    return chain[-1]


def top_topics(posts):
    lda = make_pipeline(CountVectorizer(stop_words="english"), LatentDirichletAllocation(TOPICS, random_state=0))
    return lda.fit_transform([f"{post['text']} {post.get('hashtags', '')}" for post in posts]).argmax(1).tolist()


if __name__ == "__main__":
    create_app(*sys.argv[1:2]).run(port=int(sys.argv[2]) if sys.argv[2:] else 5000)
