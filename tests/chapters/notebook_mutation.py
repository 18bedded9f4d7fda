"""Mutation tests of a chapter. Each mode prints its failures.

    notebook_mutation.py changes NOTEBOOK    replaces each named number, and runs the later cells
    notebook_mutation.py wrong NOTEBOOK      mutates the learners, and lists the checks that fail

changes/NOTEBOOK.toml has the replacement values, and the checks that must fail for each mutant.
"""

import ast
import io
import os
import sys
import tomllib
import traceback
import warnings
from contextlib import ExitStack, redirect_stdout, suppress
from functools import partial
from hashlib import sha256
from pathlib import Path
from unittest.mock import patch

import cloudpickle
import nbformat

import lecture_lib as ll
from lecture_lib.show.check_display import evaluate_relation

ARITHMETIC = (ast.List, ast.Tuple, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop, ast.Load)


def read_code_cells(path):
    """Return the code cells, except the install cell and practice, which have no checks."""
    cells = [c for c in nbformat.read(path, 4).cells if c.cell_type == "code"]
    cells = [c for c in cells if "install" not in c.metadata.get("tags", [])]
    return [c for c in cells if not c.source.startswith("ll.practice(")]


def load_mutations(path):
    return tomllib.loads(
        (Path(__file__).parent / "changes" / f"{path.stem}.toml").read_text("utf-8")
    )


def is_number(node):
    """A number, a list of numbers, arithmetic on those, or an array, logarithm or root of them."""
    if isinstance(node, ast.Call) and ast.unparse(node.func) in ("np.array", "np.log", "np.sqrt"):
        node = node.args[0]
    parts = [part for part in ast.walk(node) if not isinstance(part, ARITHMETIC)]
    return {type(getattr(part, "value", None)) for part in parts} in ({int}, {float}, {int, float})


def find_named_numbers(tree):
    """Yield each name that ``tree`` binds to a number, with a setter for the value's node."""
    stores = [n.id for n in ast.walk(tree) if isinstance(n, ast.Name) and type(n.ctx) is ast.Store]
    for statement in (statement for statement in tree.body if isinstance(statement, ast.Assign)):
        target, value = statement.targets[0], statement.value
        assignments = [(target, value, partial(setattr, statement, "value"))]
        if isinstance(target, ast.Tuple) and isinstance(value, ast.Tuple):
            setters = (partial(value.elts.__setitem__, index) for index in range(len(value.elts)))
            assignments = zip(target.elts, value.elts, setters, strict=False)
        for name, number, replace_value in assignments:
            # A name that the same cell assigns again is an accumulator.
            if isinstance(name, ast.Name) and is_number(number) and stores.count(name.id) == 1:
                yield name.id, replace_value


def memoize(function):
    """Cache by pickled arguments, since most mutations repeat the same simulations."""
    results = {}

    def call_cached(*arguments, **options):
        key = sha256(cloudpickle.dumps((arguments, options))).digest()
        if key not in results:
            results[key] = function(*arguments, **options)
        return results[key]

    return call_cached


class ChapterRun:
    """A chapter's namespace, and the results of its checks so far."""

    def __init__(self):
        self.namespace, self.check_results = {"__name__": "chapter"}, []

    def record_check(self, label, left, relation, right, claim=False, within=0):
        self.check_results.append((label, claim, *evaluate_relation(left, relation, right, within)))

    def execute_cell(self, tree, name):
        with patch.object(ll, "check", self.record_check), redirect_stdout(io.StringIO()):
            exec(compile(ast.fix_missing_locations(tree), name, "exec"), self.namespace)


def run_parameter_mutations(path):
    """Print each traceback and each false step, and return the number of failed mutations."""
    warnings.simplefilter("error")
    ll.simulate, ll.sweep, ll.exact = map(memoize, (ll.simulate, ll.sweep, ll.exact))
    ll.convex.simulate, ll.zero_sum.play = map(memoize, (ll.convex.simulate, ll.zero_sum.play))
    cells, alternatives = read_code_cells(path), load_mutations(path)["numbers"]
    warm_up_run, run, failure_count = ChapterRun(), ChapterRun(), 0
    trees = [ast.parse(cell.source) for cell in cells]
    for tree, cell in zip(trees, cells, strict=True):
        warm_up_run.execute_cell(tree, cell.id)
    for index, tree in enumerate(trees):
        for name, replace_value in find_named_numbers(tree):
            for alternative in alternatives[name]:
                if child_pid := os.fork():  # the child inherits the namespace so far
                    failure_count += os.waitpid(child_pid, 0)[1] != 0
                    continue
                try:
                    replace_value(ast.parse(alternative, mode="eval").body)
                    for later_tree, cell in zip(trees[index:], cells[index:], strict=True):
                        run.execute_cell(later_tree, cell.id)
                    failed = [v for v in run.check_results if not (v[1] or v[2])]
                    report = "".join(f"\n  ✗ {label}: {sides}" for label, _, _, sides in failed)
                except BaseException:
                    report = "\n" + traceback.format_exc(limit=-4)
                claims = [holds for _, is_claim, holds, _ in run.check_results if is_claim]
                summary = report or f"runs; claims untrue: {claims.count(False)}"
                print(f"{name} = {alternative}:", summary, flush=True)
                os._exit(bool(report))
        run.execute_cell(tree, cells[index].id)
    return failure_count


def create_learner_mutants():
    """Map each mutant's name to the patches that inject its bug into every learner."""
    exports = [getattr(ll, name) for name in ll.__all__]
    bases = {base for item in exports if isinstance(item, type) for base in item.__mro__}
    # Doubling delegates to an Exp3.
    learners = [b for b in bases - {ll.Learner, ll.Doubling} if issubclass(b, ll.Learner)]
    learners = [item for item in learners if "update" in vars(item)]
    descents = [ll.convex.GradientDescent, ll.convex.BanditDescent]
    weighting_modules = [ll.learners, ll.anytime, ll.high_probability, ll.label_efficient]
    weighting_modules += [ll.experts, ll.tracking]

    def patch_feedback(learner_class, transform):
        update = learner_class.update
        return patch.object(
            learner_class, "update", lambda *args: update(*args[:-1], transform(args[-1]))
        )

    return {
        "flipped_sign": [patch_feedback(cls, lambda loss: 1 - loss) for cls in learners]
        + [patch_feedback(cls, lambda feedback: -feedback) for cls in descents],
        "no_update": [patch.object(cls, "update", lambda *_: None) for cls in learners]
        + [patch_feedback(cls, lambda feedback: 0 * feedback) for cls in descents],
        "unweighted": [
            patch.object(module, "importance_weight", lambda loss, chance: loss + 0 * chance)
            for module in (*weighting_modules, ll.estimators)
        ],
    }


def run_learner_mutations(path):
    """Print the checks that detect each mutant, and count the expected detections missed."""
    warnings.simplefilter("ignore")
    sys.modules["numba"] = None  # the patches are Python functions, so they need the NumPy backend
    missed, reached, detecting = [], {}, set()
    for name, patches in create_learner_mutants().items():
        run = ChapterRun()
        with ExitStack() as stack:
            for item in patches:
                stack.enter_context(item)
            for cell in read_code_cells(path):
                with suppress(Exception):  # a mutant may leave no data to plot or fit
                    run.execute_cell(ast.parse(cell.source), cell.id)
        failed = {label for label, _, holds, _ in run.check_results if not holds}
        print(f"{name} is detected by:", *sorted(failed), sep="\n  ")
        expected = load_mutations(path)["wrong"].get(name, [])
        missed += [f"{name}: {label}" for label in expected if label not in failed]
        reached |= {label: None for label, *_ in run.check_results}
        detecting |= failed
    undetecting = [label for label in reached if label not in detecting]
    print("Checks that detect no mutant:", *undetecting, sep="\n  ")
    print("Expected to fail, but passed:", *missed, sep="\n  ")
    return len(missed)


if __name__ == "__main__":
    modes = {"changes": run_parameter_mutations, "wrong": run_learner_mutations}
    sys.exit(bool(modes[sys.argv[1]](Path(sys.argv[2]))))
