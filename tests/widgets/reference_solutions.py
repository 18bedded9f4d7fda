"""Each kind of problem, solved from the text of its question without the library.

Each function takes the question, and returns the answer, the mistakes in order, the value at the
end of each calculation in the worked solution, and phrases that hold its other numbers.
"""

import re
from fractions import Fraction as F
from itertools import accumulate, product
from math import exp, floor, isclose, log, prod, sqrt

NUMBER = r"(\d[\d,]*(?:\.\d+)?)"


def parse_numbers(pattern, text):
    """The numbers at the pattern's # signs."""
    match = re.search(re.escape(pattern).replace(r"\#", NUMBER), text)
    return [F(each.replace(",", "")) for each in match.groups()]


def parse_vectors(text):
    return [[F(each) for each in row.split(",")] for row in re.findall(r"=\(([\d.,]+)\)", text)]


def assert_in_unit_interval(*values):
    assert all(0 <= each <= 1 for each in values)


def validate_distribution(x):
    assert sum(x) == 1
    assert min(x) > 0
    return x


def compute_dot(a, b):
    return sum(p * q for p, q in zip(a, b, strict=True))


def square_entries(vector):
    return [each**2 for each in vector]


def normalise_weights(weights):
    return [each / sum(weights) for each in weights]


def sum_columns(table):
    return [sum(column) for column in zip(*table, strict=True)]


def parse_given_argument(pattern, text, function):
    n, value = parse_numbers(pattern, text)
    assert abs(function(n) - value) <= 0.00005
    return n


def compute_rounding_factor(n, text):
    """The factor by which the question's rounding changes the root of ln n."""
    return parse_numbers(r"\approx#", text)[0] / sqrt(log(n))


def find_minimiser(function, low, high):
    """Minimise a unimodal function by ternary search."""
    for _ in range(80):
        a, b = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (low, b) if function(a) < function(b) else (a, high)
    return low


def solve_feedback_one_game(text):
    table, arms = parse_vectors(text), parse_numbers("draws the arms #, #, # and #.", text)
    assert_in_unit_interval(*(each for row in table for each in row))
    cost, sums = (
        sum(row[int(arm)] for row, arm in zip(table, arms, strict=True)),
        sum_columns(table),
    )
    regret = max(cost - each for each in sums)
    mistakes = [cost, cost - sum(map(min, table)), cost - max(sums), -regret]
    return regret, mistakes, [cost, sums, regret], []


def solve_feedback_leader(text):
    table = parse_vectors(text)
    assert_in_unit_interval(*(each for row in table for each in row))
    running = [sum_columns(table[:t]) for t in range(1, 5)]

    def select_leaders(scores):
        assert all(each.count(min(each)) == 1 for each in scores)  # no tie needs breaking
        return [each.index(min(each)) for each in scores]

    def compute_regret(arms):
        return sum(row[arm] for row, arm in zip(table, arms, strict=True)) - min(running[-1])

    arms = [0, *select_leaders(running[:3])]
    answer, cost = compute_regret(arms), compute_regret(arms) + min(running[-1])
    mistakes = [
        cost,
        compute_regret(select_leaders(running)),
        compute_regret([0, *select_leaders(table[:3])]),
    ]
    mistakes.append(cost - sum(map(min, table)))
    phrases = "its arms are {}, {}, {} and {}.".format(*arms)
    return answer, mistakes, [*running[:3], cost, running[3], answer], [phrases]


def solve_feedback_coins(text):
    means, (x,) = (
        parse_numbers("probability #, and arm 1 with probability #.", text),
        parse_vectors(text),
    )
    assert_in_unit_interval(*means)

    def compute_mean(function):
        return sum(
            prod(m if outcome else 1 - m for outcome, m in zip(row, means, strict=True))
            * function(row)
            for row in product([0, 1], repeat=2)
        )

    cost = compute_mean(lambda row: compute_dot(validate_distribution(x), row))
    mistakes = [cost, max(cost - each for each in means), cost - compute_mean(max)]
    return (
        cost - compute_mean(min),
        mistakes,
        [cost, compute_mean(min), cost - compute_mean(min)],
        [],
    )


def solve_estimator_total(text):
    x, loss = (
        parse_numbers("probabilities #, # and #,", text),
        parse_numbers("losses #, # and #.", text),
    )
    assert_in_unit_interval(*x, *loss)
    seen = [int(t) - 1 for t in parse_numbers("drawn in rounds # and # only", text)]
    answer = sum(loss[t] / x[t] for t in seen)
    mistakes = [sum(loss[t] for t in seen), sum(loss[t] / x[t] for t in range(3)), sum(loss)]
    mistakes.append(sum(loss[t] * x[t] for t in seen))
    return answer, mistakes, [answer], [f"In round {4 - sum(seen)} the arm is not drawn"]


def solve_estimator_variance(text):
    loss, T, x = parse_numbers(
        "loses # in each of # rounds. In each it is drawn with probability #,", text
    )
    assert_in_unit_interval(loss, x)
    probabilities = [F(1)]  # of each number of draws, built up a round at a time
    for _ in range(int(T)):
        probabilities = [
            a * (1 - x) + b * x
            for a, b in zip([*probabilities, 0], [0, *probabilities], strict=True)
        ]
    draws = sum(p * (k - T * x) ** 2 for k, p in enumerate(probabilities))
    answer, second = draws * (loss / x) ** 2, x * (loss / x) ** 2
    mistakes = [
        T * second,
        answer / T,
        answer * T,
        T * ((loss / x) ** 2 - loss**2),
        draws * loss**2,
    ]
    phrases = [f"probability {float(x):g}, and otherwise 0. Its mean is {float(loss):g},"]
    return answer, mistakes, [loss / x, second, answer / T, answer], phrases


def solve_estimator_weighted_square(text):
    x, loss = parse_vectors(text)
    assert_in_unit_interval(*loss)
    moments = [p * (each / p) ** 2 for p, each in zip(validate_distribution(x), loss, strict=True)]
    mistakes = [sum(moments), compute_dot(x, square_entries(loss)), sum(loss), len(x)]
    return compute_dot(x, moments), mistakes, [compute_dot(x, moments)], []


def solve_estimator_tower(text):
    (x,), (loss,) = parse_vectors(text), parse_numbers("arm 1 loses #.", text)
    after = parse_numbers("probability # if it drew arm 0, and # if it drew arm 1", text)
    assert_in_unit_interval(loss, *after)
    paths = zip(validate_distribution(x), after, strict=True)
    answer = sum(first * second * (loss / second) ** 2 for first, second in paths)
    each = [loss**2 / second for second in after]
    return answer, [loss**2 / compute_dot(x, after), sum(each) / 2, loss**2], [*each, answer], []


def compute_weights(text, factor=F(1, 2)):
    assert r"\eta=\ln 2" in text
    table = parse_vectors(text)
    assert min(map(min, table)) >= 0

    def update_weights(weights, row):
        return [w * factor**loss for w, loss in zip(weights, row, strict=True)]

    return table, list(accumulate(table, update_weights, initial=[F(1)] * 3))


def solve_potential_two_rounds(text):
    (table, w), arm = compute_weights(text), int(*parse_numbers("x_3(#)", text))
    answer = normalise_weights(w[2])[arm]
    mistakes = [w[2][arm], normalise_weights([F(1, 2) ** each for each in table[1]])[arm]]
    mistakes += [
        normalise_weights(w[1])[arm],
        normalise_weights(compute_weights(text, F(2))[1][2])[arm],
    ]
    return answer, mistakes, [sum_columns(table), w[2], sum(w[2]), answer], []


def solve_potential_squeeze(text):
    (table, w), eta = compute_weights(text), log(2)
    constants = parse_numbers(r"\ln 2\approx#$, $(\ln 2)^2\approx#$ and $\ln 3\approx#", text)
    assert [float(each) for each in constants] == [round(each, 4) for each in (eta, eta**2, log(3))]
    x = [normalise_weights(each) for each in w[:2]]
    costs, best = list(map(compute_dot, x, table)), min(sum_columns(table))
    C, S = sum(costs), sum(map(compute_dot, x, map(square_entries, table)))
    low, high = -eta * best, log(3) - eta * C + eta**2 * S
    assert low < log(sum(w[2])) < high
    mistakes = [high, high - log(3) - low, log(3) - eta * C + eta * S - low]
    mistakes.append(log(3) - eta * C + eta**2 * sum(square_entries(costs)) - low)
    return high - low, mistakes, [*x, C, S, best, C - best, high - low], []


def solve_potential_best_step(text):
    n, T = map(int, parse_numbers("play # arms for # rounds", text))
    assert parse_given_argument(r"\sqrt{\ln #}\approx#", text, lambda k: sqrt(log(k))) == n
    eta = find_minimiser(lambda eta: log(n) / eta + eta * T, 1e-6, 1)
    bound = log(n) / eta + eta * T
    assert bound < T
    error = compute_rounding_factor(n, text)
    mistakes = [log(n) / T, sqrt(log(n) / (n * T)), sqrt(T / log(n)) / error, bound * error]
    return eta, mistakes, [sqrt(T), eta], []


def find_false_step(text, values):
    """Evaluate each line of the question, of which exactly one must be false."""
    relations = {"=": F.__eq__, r"\le": F.__le__, r"\ge": F.__ge__}
    lines = re.findall(r"Line \d: \$(.+?) (=|\\le|\\ge) ?(.+?)\$", text)
    sides = [(F(values[a]), relation, F(values[b])) for a, relation, b in lines]
    (k,) = (k for k, (a, relation, b) in enumerate(sides) if not relations[relation](a, b))
    left, _, right = sides.pop(k)
    return left, right, [*(a for a, _, _ in sides), right, k + 1], f"Line {k + 1} is false."


def solve_potential_false_line(text):
    table, w = compute_weights(text)
    x, factors = normalise_weights(w[1]), [F(1, 2) ** each for each in table[1]]
    values = {
        "x_2(0)": x[0],
        "w_2(0)/W_2": w[1][0] / sum(w[1]),
        "w_2(0)/W_1": w[1][0] / sum(w[0]),
        "W_3/W_2": sum(w[2]) / sum(w[1]),
        r"\sum_i x_2(i)\,e^{-\eta\ell_2(i)}": compute_dot(x, factors),
        r"\frac{1}{n}\sum_i e^{-\eta\ell_2(i)}": sum(factors) / 3,
        "W_3": sum(w[2]),
        r"e^{-\eta\min_i L_2(i)}": max(w[2]),
        r"\langle x_2,\ell_2^2\rangle": compute_dot(x, square_entries(table[1])),
        r"\max_i\ell_2(i)^2": max(table[1]) ** 2,
        r"\langle x_2,\ell_2\rangle^2": compute_dot(x, table[1]) ** 2,
    }
    left, right, mistakes, phrases = find_false_step(text, values)
    return left, mistakes, [w[1], w[2], sum(w[1]), x, left, right], [phrases]


def solve_exp3_one_round(text):
    (x,), (base,), (loss,) = (
        parse_vectors(text),
        parse_numbers(r"\eta=\ln #", text),
        parse_numbers("pays #.", text),
    )
    assert_in_unit_interval(loss)

    def update_weights(estimate):
        return [x[0] * exp(-log(base) * estimate), *validate_distribution(x)[1:]]

    w = update_weights(loss / x[0])
    mistakes = [
        normalise_weights(update_weights(loss))[1],
        x[1],
        normalise_weights(update_weights(-loss / x[0]))[1],
    ]
    answer = normalise_weights(w)[1]
    return answer, [*mistakes, normalise_weights(w)[0]], [loss / x[0], w[0], sum(w), answer], []


def solve_exp3_small_losses(text):
    n, T, b = map(
        float, parse_numbers("play # arms for # rounds", text) + parse_numbers("[0,#]", text)
    )
    assert parse_given_argument(r"\sqrt{\ln #}\approx#", text, lambda k: sqrt(log(k))) == n

    def minimise_bound(squares):
        eta = find_minimiser(lambda eta: log(n) / eta + eta * squares * T, 1e-6, 10)
        return log(n) / eta + eta * squares * T

    answer = minimise_bound(n * b**2)
    assert answer < b * T < T
    mistakes = [
        each * compute_rounding_factor(n, text)
        for each in (minimise_bound(n), minimise_bound(n * b), answer / 2, minimise_bound(b**2))
    ]
    return answer, mistakes, [b, sqrt(n * T), answer], []


def solve_exp3_false_line(text):
    loss, x = parse_vectors(text)
    assert_in_unit_interval(*loss)
    estimates = [[loss[0] / x[0], 0], [0, loss[1] / x[1]]]

    def compute_mean(function):
        return compute_dot(validate_distribution(x), [function(0), function(1)])

    values = {
        r"\mathbf{E}[\hat{\ell}(i_1)]": compute_mean(lambda i: estimates[i][i]),
        r"\sum_i\ell(i)": sum(loss),
        r"\mathbf{E}[\ell(i_1)]": compute_mean(lambda i: loss[i]),
        r"\mathbf{E}[\mathrm{Reg}]": compute_mean(lambda i: loss[i] - min(loss)),
        r"\mathbf{E}[\hat{R}]": compute_mean(
            lambda i: compute_dot(x, estimates[i]) - min(estimates[i])
        ),
        r"\mathbf{E}[\hat{\ell}(1)^2]": compute_mean(lambda i: estimates[i][1] ** 2),
        r"\ell(1)^2/x(1)": loss[1] ** 2 / x[1],
        r"\mathbf{E}[\hat{\ell}(1)]^2": compute_mean(lambda i: estimates[i][1]) ** 2,
        r"\mathbf{E}[\langle x,\hat{\ell}^2\rangle]": compute_mean(
            lambda i: compute_dot(x, square_entries(estimates[i]))
        ),
        r"\sum_i\ell(i)^2": sum(square_entries(loss)),
        r"\langle x,\ell^2\rangle": compute_dot(x, square_entries(loss)),
    }
    left, right, mistakes, phrases = find_false_step(text, values)
    probabilities = [
        f"with probability {float(x[0]):g}, and",
        f"with probability {float(x[1]):g}. E",
    ]
    return left, mistakes, [*estimates, left, right], [phrases, *probabilities]


def parse_mixture(text):
    n, gamma, p = (
        parse_numbers("plays # arms", text)
        + parse_numbers(r"\gamma=#", text)
        + parse_numbers("p_t(0)=#", text)
    )
    assert_in_unit_interval(gamma, p)
    return n, gamma, p, lambda share: (1 - gamma) * share + gamma / n


def solve_mixing_mixed_round(text):
    (n, gamma, p, mix), (loss,) = parse_mixture(text), parse_numbers("pays #.", text)
    assert_in_unit_interval(loss)
    estimate = loss / mix(p)

    def reweight_arm(share, estimate):
        return normalise_weights([share * exp(-log(2) * estimate), 1 - share])[0]

    new = reweight_arm(p, estimate)
    mistakes = [
        new,
        mix(reweight_arm(p, loss / p)),
        reweight_arm(mix(p), estimate),
        new + gamma / n,
    ]
    intermediates = [mix(p), estimate, p / 2**estimate, new, mix(new)]
    return mix(new), mistakes, intermediates, [f"still sum to {float(1 - p):g}."]


def solve_mixing_wrong_divisor(text):
    (_, gamma, p, mix), (loss,) = parse_mixture(text), parse_numbers(r"\ell_t(0)=#", text)
    assert_in_unit_interval(loss)
    answer = compute_dot([mix(p), 1 - mix(p)], [loss / p, 0])
    mistakes = [loss, loss / p, p * loss / mix(p), (p - gamma * p + gamma) * loss / p]
    phrases = (
        f"too {'large' if answer > loss else 'small'}, since the true loss is {float(loss):g}."
    )
    return answer, mistakes, [mix(p), loss / p, answer], [phrases]


def solve_mixing_least_share(text):
    n, T, eta = parse_numbers(r"plays # arms for # rounds, with $\eta=#", text)
    assert parse_given_argument(r"\ln #\approx#", text, log) == n
    gamma = eta * n
    assert_in_unit_interval(gamma)
    answer = log(n) / eta + eta * n * T + gamma * T
    assert answer < T
    mistakes = [answer - gamma * T, log(n) / eta + eta * T + gamma * T, 3 * sqrt(n * T * log(n))]
    return answer, mistakes, [gamma, gamma * T, answer], []


def solve_rates_slope(text):
    R, T, long_R, long_T = parse_numbers(
        "of # in a game of # rounds. Tuned anew, it has # in a game of #", text
    )
    assert R < T
    assert long_R < long_T
    answer = (log(long_R) - log(R)) / (log(long_T) - log(T))
    assert 0 < answer < 1
    mistakes = [long_R / R / (long_T / T), 1 / answer, (long_R - R) / (long_T - T)]
    return answer, [*mistakes, log(long_R, long_T)], [long_R / R, long_T / T, answer], []


def solve_rates_forced_regret(text):
    n, good, T, bad = parse_numbers(
        "Of # arms, one loses # in each of # rounds, and the others #.", text
    )
    (gamma,) = parse_numbers(r"\gamma=#", text)
    assert 0 <= good < bad <= 1
    q = [1 - gamma + gamma / n] + [gamma / n] * int(n - 1)  # all the weight is on the best arm
    answer = T * (compute_dot(validate_distribution(q), [good] + [bad] * int(n - 1)) - good)
    mistakes = [gamma * T, gamma * T * (bad - good), T * q[1] * (bad - good), T * sum(q[1:]) * bad]
    return answer, mistakes, [bad - good, answer / gamma / T, answer], [f"{n - 1} times in {n},"]


def solve_rates_long_enough(text):
    (n,), (share,) = parse_numbers("there are # arms", text), parse_numbers(r"below $#\,T", text)
    assert parse_given_argument(r"\ln #\approx#", text, log) == n
    assert share < 1
    (name,), size = re.findall(r"The (\S+) tuning", text), n * log(n)
    c, power, formula, bound = {
        "unmixed": (2, 2, r"$2\sqrt{nT\ln n}$", lambda T: 2 * sqrt(size * T)),
        "mixed": (3, 2, r"$3\sqrt{nT\ln n}$", lambda T: 3 * sqrt(size * T)),
        "black-box": (3, 3, r"$3(n\ln n)^{1/3}\,T^{2/3}$", lambda T: 3 * (size * T * T) ** (1 / 3)),
    }[name]
    assert formula in text
    answer = floor((c / share) ** power * size) + 1
    assert bound(answer) < share * answer
    assert bound(answer - 1) >= share * (answer - 1)
    assert isclose(bound(answer) / answer, c * (size / answer) ** (1 / power))
    rounded = n * parse_numbers(r"\approx#", text)[0]
    mistakes = [floor(each * rounded) + 1 for each in (c**power, c / share, c / share**power)]
    phrases = [f"number is {answer:,}.", rf"${c}(n\ln n/T)^{{1/{power}}}$", f"${c / share}^{power}"]
    return answer, mistakes, [c / share, (c / share) ** power * rounded], phrases
