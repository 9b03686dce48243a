"""CVL rules, equivalences and assertions about contracts with loops, all false by construction.

A rule runs a few calls from a planted storage, and then says that this storage, these arguments and what the
calls gave cannot all come about.
"""
import contextlib
import copy
import json
import random
import re
from pathlib import Path

from twins import (LARGEST, METHODS, Arguments, Array, MethodWriter, indented, planted_arguments, planted_storage,
                   readings, run, source, write_methods)

RULES = 12
PLAIN_SHARE = 0.1  # of the rules without a twist, those kept
LATE_SHARE = 0.8  # of the mutants, those that differ only after more rounds than are unrolled at first
TRIES = 40
PIPELINES: tuple[dict[str, object], ...] = (
    {"solc_optimize": "200"}, {"solc_optimize": "200", "solc_via_ir": True}, {})
MUTATIONS = ((r"\bp\b", "q"), (r"\bs\b", "r"), (r" \+ ", " ^ "), (" < ", " <= "), (" != ", " < "),
             (r"\[i0\]", "[0]"), (r"\.x\)", ".y)"), (r"\bbreak\b", "continue"), (" % 7", " % 8"))
GHOST = """ghost mathint total;
hook Sstore table[KEY uint256 key] uint256 now (uint256 old) { total = total + now - old; }
"""


class RuleWriter:
    def __init__(self, rng: random.Random, has_ghost: bool) -> None:
        self.rng, self.has_ghost = rng, has_ghost
        self.storage = self.start = planted_storage(rng)
        self.lines = ["env e;", "storage start = lastStorage;"] + ["mathint before = total;"] * has_ghost
        self.facts: list[str] = []
        self.share_seen = rng.choice([0.3, 1, 1])
        self.share_required = rng.choice([0, 0.2, 0.6])
        self.contents: list[tuple[str, Array]] = []
        self.reverts: dict[str, bool] = {}
        # Two calls that look alike end differently, which a verifier that relates calls must allow.
        self.has_twist = False
        self.arguments: tuple[str, Arguments] | None = None

    def declare(self, kind: str, value: str = "") -> str:
        name = f"v{len(self.lines)}"
        self.lines.append(f"{kind} {name}{' = ' * bool(value)}{value};")
        return name

    def observe(self, fact: str) -> None:
        """A fact that only the assertion states leaves the calls symbolic."""
        if self.rng.random() < self.share_required:
            self.lines.append(f"require {fact};")
        elif self.rng.random() < self.share_seen:
            self.facts.append(self.declare("bool", fact))

    def observe_storage(self) -> None:
        for place, value in readings(self.storage).items():
            self.observe(f"currentContract.{place} == {value}")
        if self.has_ghost:
            growth = sum(self.storage["table"].values()) - sum(self.start["table"].values())
            self.observe(f"total - before == {growth}")

    def read_content(self) -> None:
        name, blob = self.declare("bytes", "content(e)"), self.storage["blob"]
        self.observe(f"{name}.length == {len(blob)}")
        for other, earlier in self.contents:
            self.observe(f"{name} {'==' if blob == earlier else '!='} {other}")
            self.has_twist |= blob != earlier and len(blob) == len(earlier)
        self.contents.append((name, blob))

    def new_arguments(self) -> tuple[str, Arguments]:
        values = planted_arguments(self.rng)
        names = [self.declare("uint256"), self.declare("uint256"), self.declare("uint256[]")]
        for name, value in zip(names[:2] + [f"{names[2]}.length"], (*values[:2], len(values[2]))):
            self.observe(f"{name} == {value}")
        for index, value in enumerate(values[2]):
            self.observe(f"({names[2]}.length > {index} => {names[2]}[{index}] == {value})")
        return ", ".join(names), values

    def call(self, method: MethodWriter) -> None:
        if self.arguments is None or self.rng.random() < 0.4:
            self.arguments = self.new_arguments()
        names, values = self.arguments
        names = names if method.takes_array else names.rpartition(",")[0]
        names = self.declare("calldataarg") if self.rng.random() < 0.2 else names
        from_start = self.rng.random() < 0.15
        self.storage, result = run(method, self.start if from_start else self.storage, values)
        self.has_twist |= self.reverts.setdefault(method.name, result is None) != (result is None)
        is_caught = result is None or self.rng.random() < 0.5
        name = self.declare("uint256", f"{method.name}{'@withrevert' * is_caught}(e, {names})"
                            + " at start" * from_start)
        reverted = self.declare("bool", "lastReverted")
        self.observe(reverted if result is None else f"!{reverted} && {name} == {result}")

    def write(self, name: str, methods: list[MethodWriter]) -> str:
        self.observe_storage()
        calls = self.rng.choices(methods, k=self.rng.randint(1, 2))
        reads_content = self.rng.random() < 0.25
        for method in calls + calls[:1] * (self.rng.random() < 0.6):
            if reads_content:
                self.read_content()
            self.call(method)
        self.observe_storage()
        self.lines.append(f"assert !({' && '.join(self.facts or ['true'])});")
        return f"rule {name}() {{\n" + "".join(f"    {line}\n" for line in self.lines) + "}\n"


def for_spec(folder: Path, seed: int) -> list[str]:
    rng = random.Random(seed)
    methods = write_methods(rng)
    has_ghost = rng.random() < 0.25
    rules: list[str] = []
    while len(rules) < RULES:
        writer = RuleWriter(rng, has_ghost)
        try:
            rule = writer.write(f"seed{seed}_rule{len(rules)}", methods)
        except TimeoutError:  # a loop that pushes to the array that it walks
            continue
        if writer.has_twist or rng.random() < PLAIN_SHARE:
            rules.append(rule)
    (folder / "Planted.sol").write_text(source(methods))
    (folder / "Planted.spec").write_text(GHOST * has_ghost + "\n".join(rules))
    settings = PIPELINES[seed % len(PIPELINES)]
    conf = folder / "Planted.conf"
    conf.write_text(json.dumps({"files": ["Planted.sol"], "verify": "Planted:Planted.spec", **settings}))
    return ["spec", str(conf)]


def mutant(rng: random.Random, method: MethodWriter) -> MethodWriter:
    changed = copy.copy(method)
    changed.body = list(method.body)
    if rng.random() < LATE_SHARE:
        index = rng.choice([at for at, line in enumerate(method.body) if line[0].startswith("for (")]) + 1
        condition = f"i0 {rng.choice(['==', '>'])} {rng.randrange(LARGEST, 2 * LARGEST)}"
        late = rng.choice([method.assignment(), method.assignment(), ("break;", "break"),
                           ("continue;", "continue")])
        changed.body[index:index] = indented(
            [(f"if ({condition}) {{", f"if {condition}:"), *indented([late]), ("}", "")])
        return changed
    index, (pattern, replacement) = rng.randrange(len(method.body)), rng.choice(MUTATIONS)
    solidity, python = (re.split(pattern, text) for text in method.body[index])
    if len(solidity) == len(python):
        changed.body[index] = (replacement.join(solidity), replacement.join(python))
    return changed


def differ(rng: random.Random, first: MethodWriter, second: MethodWriter) -> bool:
    for _ in range(TRIES):
        storage, arguments = planted_storage(rng, 3 * LARGEST), planted_arguments(rng, 3 * LARGEST)
        with contextlib.suppress(TimeoutError):
            ends = [run(method, storage, arguments) for method in (first, second)]
            seen = [(readings(after), after["blob"], result) for after, result in ends]
            if seen[0] != seen[1]:
                return True
    return False


def for_equiv(folder: Path, seed: int) -> list[str]:
    """Each method differs from its namesake by one token or statement, in a way that some call shows."""
    rng = random.Random(seed)
    pairs: list[tuple[MethodWriter, MethodWriter]] = []
    while len(pairs) < METHODS:
        method = MethodWriter(rng, f"f{len(pairs)}")
        changed = mutant(rng, method)
        if changed.body != method.body and differ(rng, method, changed):
            pairs.append((method, changed))
    for side, name in enumerate("AB"):
        (folder / f"{name}.sol").write_text(source([pair[side] for pair in pairs]))
    return ["equiv", f"{folder}/A.sol:Planted", f"{folder}/B.sol:Planted", "--match", r"^f\d"]


def for_check(folder: Path, seed: int) -> list[str]:
    """Each assertion denies part of a state to which some transactions lead."""
    rng = random.Random(seed)
    methods = write_methods(rng)
    storage = planted_storage(rng, most=1)
    assertions = ""
    for index in range(METHODS):
        for _ in range(2 * LARGEST):
            with contextlib.suppress(TimeoutError):
                storage = run(rng.choice(methods), storage, planted_arguments(rng))[0]
        facts = sorted(readings(storage).items(), key=lambda fact: rng.random() * (1 if fact[1] else 5))
        denied = " && ".join(f"{place} == {value}" for place, value in facts[:rng.randint(1, 4)])
        assertions += f"    function look{index}() external view {{ assert(!({denied})); }}\n"
    (folder / "Planted.sol").write_text(source(methods, assertions))
    # The fuzzer would find most of them first, and hide a false proof.
    return ["check", str(folder / "Planted.sol"), "--only-prove"]


# Each writes the files of a seed, and returns assay's arguments.
WRITERS = {"spec": for_spec, "equiv": for_equiv, "check": for_check}
