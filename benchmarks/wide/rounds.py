"""Times several things in turns, so that a busy moment costs them all alike."""

from collections import defaultdict
from itertools import count

from benchmarks.timing import FailedError
from benchmarks.wide.draw import Draw

ROUNDS = 5


def in_turns(trials, most, seconds):
    """Each trial is called with 0, 1, 2..., up to `most` times or, after once a round, until it has had its `seconds`.

    Gives each one's timings, or its failure.
    """
    timings, numbers, rounds = defaultdict(list), defaultdict(count), min(ROUNDS, most)
    for turn in range(rounds):
        for name, trial in trials.items():
            spent = 0
            try:
                for _ in range(turn, most, rounds):
                    if spent > 1_000 * seconds / rounds or isinstance(timings[name], FailedError):
                        break
                    timings[name].append(trial(next(numbers[name])))
                    spent += timings[name][-1].milliseconds
            except FailedError as failure:
                timings[name] = failure
    return dict(timings)


def asking(stage, client, request_for, seed, writing=False):
    """A trial. The same seed gives the same tenders and words."""

    def trial(number):
        with Draw(stage, f"{seed} {number}", writing) as draw:
            return client.timed(request_for(draw))

    return trial
