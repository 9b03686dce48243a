"""Random contracts with loops, and CVL rules about them that are false by construction.

Each method is written twice, in Solidity and in Python. A rule runs a few calls in Python from a planted
storage, and then says that this storage, these arguments and what the calls gave cannot all come about.
"""
import collections
import copy
import dataclasses
import json
import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

METHODS = 5
RULES = 12
PLAIN_SHARE = 0.1  # of the rules without a twist, those kept
LARGEST = 5  # of a planted number, length or key
MODULUS = 7  # keeps what is stored far from overflow
SCALARS = ("a", "b", "small")

CONTRACT = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

contract Planted {{
    struct Item {{
        uint128 x;
        uint64 y;
    }}
    uint256 a;
    uint128 b;
    uint8 small;
    uint256[] list;
    Item[] items;
    mapping(uint256 => uint256) table;
    bytes blob;

    function content() external view returns (bytes memory) {{
        return blob;
    }}
{}}}
"""
GHOST = """ghost mathint total;
hook Sstore table[KEY uint256 key] uint256 now (uint256 old) { total = total + now - old; }
"""


class Array(list[Any]):
    """With Solidity's names, so that an expression reads alike in both languages."""

    push = list.append

    @property
    def length(self) -> int:
        return len(self)


@dataclasses.dataclass
class Item:
    x: int
    y: int


Lines = list[tuple[str, str]]  # in Solidity, and in Python
Storage = dict[str, Any]


def indented(lines: Lines) -> Lines:
    return [("    " + solidity, "    " + python) for solidity, python in lines]


class MethodWriter:
    def __init__(self, rng: random.Random, name: str) -> None:
        self.rng, self.name = rng, name
        self.is_view = rng.random() < 0.4
        self.takes_array = rng.random() < 0.25
        self.arrays = ["list", "items"] + ["given"] * self.takes_array
        self.atoms = ["p", "q", "r", "s", "uint256(a)", "uint256(b)", "uint256(small)"]
        self.body = self.block(0, 1) + self.loop(0) + self.block(0, rng.randrange(3))

    def number(self, depth: int = 0) -> str:
        rng = self.rng
        kind = rng.randrange(10 if depth < 2 else 6)
        if kind < 5:
            return rng.choice(self.atoms[-4:] if rng.random() < 0.5 else self.atoms)
        if kind == 5:
            return rng.choice([str(rng.randrange(LARGEST))] + [f"{array}.length" for array in self.arrays])
        if kind == 6:
            return f"table[{self.number(depth + 1)}]"
        return f"({self.number(depth + 1)} {rng.choice('++^')} {self.number(depth + 1)})"

    def condition(self) -> str:
        return f"{self.number(1)} {self.rng.choice(['<', '<=', '==', '!=', '>'])} {self.number(1)}"

    def assignment(self) -> tuple[str, str]:
        rng = self.rng
        places = {"r": 256, "s": 256}
        if not self.is_view and rng.random() < 0.7:
            index = rng.choice(["p", "0"] + [atom for atom in self.atoms if atom.startswith("i")
                                             and len(atom) == 2] * 4)
            places = {"a": 256, "b": 128, "small": 8, f"table[{self.number(1)}]": 256, f"table[{index}]": 256,
                      f"list[{index}]": 256, f"items[{index}].x": 128, f"items[{index}].y": 64}
        place = rng.choice(list(places))
        value = rng.choice([f"{self.number()} % {MODULUS}", self.number(2), f"uint256({place}) + 1"])
        return f"{place} = uint{places[place]}({value});", f"{place} = ({value}) % 2**{places[place]}"

    def array_change(self) -> tuple[str, str]:
        value = f"uint8({self.number(1)})"
        return self.rng.choice([(f"list.push({value});", f"list.push({value})"),
                                (f"items.push(Item({value}, 1));", f"items.push(Item({value}, 1))"),
                                (f"blob.push(bytes1({value}));", f"blob.push({value})"),
                                (f"blob[p] = bytes1({value});", f"blob[p] = {value}"),
                                ("list.pop();", "list.pop()"), ("items.pop();", "items.pop()")])

    def loop(self, depth: int) -> Lines:
        counter, array = f"i{depth}", self.rng.choice(self.arrays)
        over_array = self.rng.random() < 0.75
        end = f"{array}.length" if over_array else self.rng.choice(["p", "q"])
        known = len(self.atoms)
        self.atoms.append(counter)
        if over_array:
            self.atoms += ([f"uint256(items[{counter}].{field})" for field in "xy"] if array == "items"
                           else [f"{array}[{counter}]"] * 2)
        body = self.block(depth + 1, self.rng.randint(1, 3))
        del self.atoms[known:]
        return [(f"for (uint256 {counter} = 0; {counter} < {end}; {counter}++) {{",
                 f"for {counter} in rounds(lambda: {end}):"), *indented(body), ("}", "")]

    def statement(self, depth: int) -> Lines:
        kind = self.rng.randrange(14)
        if kind == 0 and depth < 2:
            return self.loop(depth)
        if kind == 1 or (kind == 13 and depth > 0):
            condition = self.condition()
            return [(f"require({condition});", f"assert {condition}")]
        if kind in (2, 3) and not self.is_view:
            return [self.array_change()]
        if kind < 8:
            condition, result = self.condition(), self.number(1)
            exits = [(f"return {result};", f"return {result}")] * (kind == 4)
            exits += [("break;", "break"), ("continue;", "continue")] * (kind == 5 and depth > 0)
            inner = self.rng.choice(exits or [self.assignment()])
            return [(f"if ({condition}) {{", f"if {condition}:"), *indented([inner]), ("}", "")]
        return [self.assignment()]

    def block(self, depth: int, count: int) -> Lines:
        return [line for _ in range(count) for line in self.statement(depth)]

    def text(self) -> tuple[str, str]:
        array = ", uint256[] calldata given" * self.takes_array
        head = (f"function {self.name}(uint256 p, uint256 q{array}) external {'view ' * self.is_view}"
                "returns (uint256) {", f"def {self.name}(p, q, given):")
        start = [("uint256 r;", f"global {', '.join(SCALARS)}"), ("uint256 s;", "r = s = 0")]
        lines = [head, *indented(start + self.body + [("return r + 8 * s;", "return r + 8 * s")]), ("}", "")]
        return "".join(f"    {line[0]}\n" for line in lines), "\n".join(line[1] for line in lines)


def rounds(end: Callable[[], int]) -> Iterator[int]:
    count = 0
    while count < end():
        if count > 4 * LARGEST:
            raise TimeoutError
        yield count
        count += 1


def run(method: MethodWriter, storage: Storage, arguments: tuple[int, int, Array]) -> tuple[Storage, int | None]:
    """The storage after the call and its result, which is None if it reverts."""
    scope: Storage = {**copy.deepcopy(storage), "Item": Item, "rounds": rounds, "uint256": int,
                      "uint8": lambda value: value % 256}
    exec(method.text()[1], scope)
    try:
        result = scope[method.name](*arguments)
    except (AssertionError, IndexError):
        return storage, None
    return {name: scope[name] for name in storage}, result


def planted_storage(rng: random.Random) -> Storage:
    def some() -> list[int]:
        return [rng.randrange(LARGEST) for _ in range(rng.randrange(LARGEST))]

    return {**{name: rng.randrange(LARGEST) for name in SCALARS}, "list": Array(some()), "blob": Array(some()),
            "items": Array(Item(x, rng.randrange(LARGEST)) for x in some()),
            "table": collections.defaultdict(int, enumerate(some()))}


def readings(storage: Storage) -> dict[str, int]:
    found = {name: storage[name] for name in SCALARS}
    found |= {f"{name}.length": len(storage[name]) for name in ("list", "items")}
    found |= {f"list[{index}]": value for index, value in enumerate(storage["list"])}
    found |= {f"items[{index}].{field}": getattr(item, field)
              for index, item in enumerate(storage["items"]) for field in "xy"}
    found |= {f"table[{key}]": storage["table"].get(key, 0) for key in range(2 * LARGEST)}
    return {f"currentContract.{place}": value for place, value in found.items()}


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
        self.arguments: tuple[str, tuple[int, int, Array]] | None = None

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
            self.observe(f"{place} == {value}")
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

    def new_arguments(self) -> tuple[str, tuple[int, int, Array]]:
        values = (self.rng.randrange(LARGEST), self.rng.randrange(LARGEST), planted_storage(self.rng)["list"])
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


def write_scene(folder: Path, seed: int, settings: dict[str, object]) -> Path:
    """Return the configuration."""
    rng = random.Random(seed)
    methods = [MethodWriter(rng, f"f{index}") for index in range(METHODS)]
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
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "Planted.sol").write_text(CONTRACT.format("".join(method.text()[0] for method in methods)))
    (folder / "Planted.spec").write_text(GHOST * has_ghost + "\n".join(rules))
    conf = folder / "Planted.conf"
    conf.write_text(json.dumps({"files": ["Planted.sol"], "verify": "Planted:Planted.spec", **settings}))
    return conf
