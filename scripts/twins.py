"""Random contracts with loops, of which each method is written twice: in Solidity, and in Python.

Running the Python twin tells what a call does without asking assay.
"""
import collections
import copy
import dataclasses
import random
from collections.abc import Callable, Iterator
from typing import Any

METHODS = 5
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
Arguments = tuple[int, int, Array]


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


def run(method: MethodWriter, storage: Storage, arguments: Arguments) -> tuple[Storage, int | None]:
    """The storage after the call and its result, which is None if it reverts."""
    scope: Storage = {**copy.deepcopy(storage), "Item": Item, "rounds": rounds, "uint256": int,
                      "uint8": lambda value: value % 256}
    exec(method.text()[1], scope)
    try:
        result = scope[method.name](*arguments)
    except (AssertionError, IndexError):
        return storage, None
    return {name: scope[name] for name in storage}, result


def planted_storage(rng: random.Random, most: int = LARGEST) -> Storage:
    """Its numbers and lengths are below `most`."""
    def some() -> list[int]:
        return [rng.randrange(most) for _ in range(rng.randrange(most))]

    return {**{name: rng.randrange(most) for name in SCALARS}, "list": Array(some()), "blob": Array(some()),
            "items": Array(Item(x, rng.randrange(most)) for x in some()),
            "table": collections.defaultdict(int, enumerate(some()))}


def readings(storage: Storage) -> dict[str, int]:
    found = {name: storage[name] for name in SCALARS}
    found |= {f"{name}.length": len(storage[name]) for name in ("list", "items")}
    found |= {f"list[{index}]": value for index, value in enumerate(storage["list"])}
    found |= {f"items[{index}].{field}": getattr(item, field)
              for index, item in enumerate(storage["items"]) for field in "xy"}
    found |= {f"table[{key}]": storage["table"].get(key, 0) for key in range(2 * LARGEST)}
    return found


def write_methods(rng: random.Random) -> list[MethodWriter]:
    return [MethodWriter(rng, f"f{index}") for index in range(METHODS)]


def planted_arguments(rng: random.Random, most: int = LARGEST) -> Arguments:
    return rng.randrange(most), rng.randrange(most), planted_storage(rng, most)["list"]


def source(methods: list[MethodWriter], more: str = "") -> str:
    return CONTRACT.format("".join(method.text()[0] for method in methods) + more)
