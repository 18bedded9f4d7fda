"""Every other entry point: learners, adversaries, traces, ledgers, memory and growth."""

import subprocess
import sys
import tracemalloc
from bisect import bisect_left
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from timing import measure_seconds, print_heading, print_row

import lecture_lib as ll
from lecture_lib.engine.adapters import adapt_adversary
from lecture_lib.engine.backends import select_backends
from lecture_lib.engine.batches import Batch

sys.path.append(str(Path(__file__).parents[1]))
from fixtures import COMPILED_LEARNERS, LEARNERS, BatchExp3, Grudge, PlainExp3, fit_to_game

rng = np.random.default_rng(0)
EXP3 = ll.Exp3(0.005)


def measure_nanoseconds(learner, adversary, runs, backend="numpy", **options):
    work = partial(ll.simulate, learner, adversary, runs, backend=backend, **options)
    return measure_seconds(work, repeats=3) / (runs * work().rounds[-1]) * 1e9


def time_learners():
    print_heading("Learners: ns for each round played, 10 arms", "learner", "1 run", "1,000 runs")
    losses = rng.random((1000, 10))
    for name, learner in LEARNERS.items():
        learner = fit_to_game(learner, 10, 1000)
        print_row(
            name,
            f"{measure_nanoseconds(learner, losses, 1):,.0f}",
            f"{measure_nanoseconds(learner, losses, 1000):,.0f}",
        )


def time_compiled_learners():
    columns = "table, 1 run", "table, 100 runs", "Bernoulli, 100 runs"
    print_heading("Compiled learners, 10 arms: NumPy's time ÷ compiled", "learner", *columns)
    table, bernoulli = rng.random((10_000, 10)), ll.adversaries.Bernoulli([0.5] * 10, 10_000)
    for name in COMPILED_LEARNERS:
        times = [
            [measure_nanoseconds(LEARNERS[name], *game, backend) for backend in ("numpy", "numba")]
            for game in [(table, 1), (table, 100), (bernoulli, 100)]
        ]
        print_row(name, *(f"{numpy / compiled:.0f}" for numpy, compiled in times))


FIRST_CALL = """
import time, lecture_lib as ll
adversary = ll.adversaries.{adversary}([0.25] + [0.75] * ({arms} - 1), {horizon})
start = time.perf_counter()
ll.simulate(ll.{learner}, adversary, {runs}, backend={backend!r})
print(time.perf_counter() - start)
"""


def find_compile_horizon(learner, adversary, arms, runs):
    """Return the least horizon at which ``auto`` compiles, where compiling is least amortised."""

    def is_compiled(horizon):
        game = adapt_adversary(getattr(ll.adversaries, adversary)([0.5] * arms, horizon))
        batch = Batch(eval(f"ll.{learner}"), game, runs, np.random.SeedSequence(0))
        return select_backends([batch], "auto", is_local=False) == ["numba"]

    return bisect_left(range(10**8), True, lo=1, key=is_compiled)


def time_first_calls():
    columns = "runs", "arms", "rounds", "NumPy, s", "auto ÷ NumPy"
    print_heading("A first call, at the size where auto starts to compile", "game", *columns)
    for learner, adversary, runs, arms in [
        ("Exp3(0.005)", "constant", 1, 2),
        ("Exp3(0.005)", "constant", 100, 2),
        ("Exp3(0.005)", "constant", 10_000, 100),
        ("Exp3(0.005, 0.05)", "Bernoulli", 1000, 10),
        ("Exp3(0.005)", "Bernoulli", 1000, 100),
        ("Exp3S(0.005, 0.001)", "constant", 1000, 30),
        ("Uniform()", "constant", 1, 2),
        ("Uniform()", "constant", 100, 2),
        ("Uniform()", "constant", 10_000, 100),
    ]:
        game = {"learner": learner, "adversary": adversary, "arms": arms, "runs": runs}
        horizon = find_compile_horizon(**game)
        scripts = (FIRST_CALL.format(**game, horizon=horizon, backend=b) for b in ("numpy", "auto"))
        numpy, auto = (float(subprocess.check_output([sys.executable, "-c", s])) for s in scripts)
        cells = f"{runs:,}", arms, f"{horizon:,}", f"{numpy:.1f}", f"{auto / numpy:.2f}"
        print_row(f"`{learner}` on `{adversary}`", *cells)


def time_comparator_learners():
    columns = "Exp3.S", "Exp4, 4 experts", "100 that name an arm", "100 that spread"
    print_heading("Stronger comparators: time ÷ ll.Exp3's", "runs", "arms", *columns)
    for runs in (1, 100, 1000):
        for arms in (2, 10, 100):
            losses = rng.random((1000 if runs < 1000 else 200, arms))
            spread = rng.dirichlet(np.ones(arms), (len(losses), 100))
            advices = spread[:, :4], np.eye(arms)[spread.argmax(axis=2)], spread
            others = [ll.Exp3S(0.005, 0.001), *(ll.Exp4(0.005, each) for each in advices)]
            built_in = measure_nanoseconds(EXP3, losses, runs)
            print_row(
                f"{runs:,}",
                arms,
                *(f"{measure_nanoseconds(each, losses, runs) / built_in:.1f}" for each in others),
            )


def time_user_learners():
    print_heading("Your own EXP3", "runs", "arms", "fast ÷ ll.Exp3", "plain ÷ fast")
    for runs in (1, 100, 1000):
        for arms in (2, 10):
            losses = rng.random((2000, arms))
            built_in, fast = (
                measure_nanoseconds(EXP3, losses, runs),
                measure_nanoseconds(BatchExp3(0.005), losses, runs),
            )
            plain = measure_nanoseconds(PlainExp3(arms, 0.005), losses[: 100_000 // runs], runs)
            print_row(f"{runs:,}", arms, f"{fast / built_in:.1f}", f"{plain / fast:.1f}")


def time_adversaries():
    print_heading(
        "Adversaries: ns for each round played by EXP3", "adversary", "1 run", "1,000 runs"
    )
    table = rng.random((1000, 10))
    for name, adversary, options in [
        ("a DataFrame, 10 arms", pd.DataFrame(table), {}),
        ("a table with a trace, 10 arms", table, {"trace": True}),
        ("Bernoulli, 10 arms", ll.adversaries.Bernoulli([0.5] * 10, 1000), {}),
        ("Spoiler, 10 arms", ll.adversaries.Spoiler(10, 1000), {}),
        ("Threshold, 2 arms", ll.adversaries.Threshold(0.01, 1000), {}),
        ("a plain class, 10 arms", Grudge(10, 100), {}),
    ]:
        print_row(
            name,
            *(
                f"{measure_nanoseconds(EXP3, adversary, runs, **options):,.0f}"
                for runs in (1, 1000)
            ),
        )


def time_calls():
    print_heading("Whole calls", "call", "seconds")
    short, long = rng.random((20, 2)), rng.random((100_000, 10))
    exp4 = fit_to_game(LEARNERS["Exp4"], 2, 16)
    python = partial(subprocess.run, check=True)
    for name, work in {
        "start Python and import NumPy": lambda: python([sys.executable, "-c", "import numpy"]),
        "the same with `lecture_lib`": lambda: python([sys.executable, "-c", "import lecture_lib"]),
        "`exact`, 2 arms, 20 rounds": lambda: ll.exact(EXP3, short),
        "`exact`, a plain class, 12 rounds": lambda: ll.exact(PlainExp3(2, 0.1), short[:12]),
        "ledger of Theorem 6, 2 arms, 16 rounds": lambda: ll.ledgers.theorem_6(EXP3, short[:16]),
        "ledger of Theorem 20.2, the same": lambda: ll.ledgers.theorem_20_2(EXP3, short[:16]),
        "ledger of Theorem 9, 10 arms, 100,000 rounds": lambda: ll.ledgers.theorem_9(0.1, long),
        "ledger of Exp4, 2 arms, 4 experts, 16 rounds": lambda: ll.ledgers.exp4(exp4, short[:16]),
        "`best_total`, 10 arms, 100,000 rounds, 20 switches": lambda: ll.best_total(long, 20),
    }.items():
        print_row(name, f"{measure_seconds(work, repeats=3):.2f}")


def measure_growth():
    columns = "NumPy, s", "peak MB", "compiled, s", "peak MB"
    print_heading("Growth: EXP3 on a constant table, 10 arms", "runs × rounds", *columns)
    for runs, rounds in [(1000, 1000), (1000, 10**5), (10**5, 1000)]:
        losses, cells = ll.adversaries.constant(rng.random(10), rounds), []
        for backend in ("numpy", "numba"):
            work = partial(ll.simulate, EXP3, losses, runs, backend=backend)
            seconds = measure_seconds(work, repeats=1)
            tracemalloc.start()
            work()
            cells += f"{seconds:.2f}", f"{tracemalloc.get_traced_memory()[1] / 1e6:.1f}"
            tracemalloc.stop()
        print_row(f"{runs:,} × {rounds:,}", *cells)


if __name__ == "__main__":
    for section in (
        time_learners,
        time_compiled_learners,
        time_first_calls,
        time_comparator_learners,
        time_user_learners,
        time_adversaries,
        time_calls,
        measure_growth,
    ):
        section()
