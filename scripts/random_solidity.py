"""Random Solidity statements, over the state and the helpers of `BASE`."""
import random
from dataclasses import dataclass, field

BASE = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.28;

contract Helper {
    uint256 public total;

    receive() external payable {}

    function add(uint256 amount) external returns (uint256) {
        total += amount;
        require(total % 5 != 3, "a reason that is longer than one word");
        return total;
    }
}

abstract contract Base {
    struct Item {
        uint128 id;
        int64 delta;
        bool live;
        uint256[] parts;
    }

    uint256 public a;
    uint64 public low = 7;
    int64 middle = -2;
    uint128 public high;
    mapping(uint256 => uint256) public table;
    mapping(uint256 => mapping(uint256 => uint128)) grid;
    uint128[] list;
    uint32[11] ring;
    uint256[] words;
    bytes text = "thirty bytes fit in one slot..";
    mapping(address => Item) items;
    mapping(bytes => uint256) named;
    uint256 transient passing;
    Helper helper;

    constructor(Helper given) payable {
        helper = given;
    }

    function digest(uint256 key) public view returns (uint256 r) {
        r = a ^ low ^ uint256(int256(middle)) << 64 ^ high ^ table[1] ^ table[key] << 1 ^ grid[0][1];
        r ^= list.length << 8 ^ words.length << 16 ^ text.length << 24 ^ ring[key % 11];
        Item storage item = items[address(1)];
        r ^= item.id ^ item.parts.length << 32 ^ helper.total();
        if (list.length > 0) r ^= list[key % list.length];
        if (words.length > 0) r ^= words[key % words.length];
        if (text.length > 0) r ^= uint8(text[key % text.length]);
    }

    function triangle(uint256 n) internal pure returns (uint256) {
        return n == 0 ? 0 : n + triangle(n - 1);
    }

    function count(uint256 n) internal returns (uint256) {
        return table[n]++;
    }

    function mixed(uint256 p, uint256 q) internal pure returns (uint256) {
        uint256[3] memory temporary = [p, q, p ^ q];
        return temporary[q % 3];
    }

    function word(uint256[] memory v, uint256 i) internal pure returns (uint256) {
        return v.length > 0 ? v[i % v.length] : 0;
    }

    function octet(bytes memory b, uint256 i) internal pure returns (uint256) {
        return b.length > 0 ? uint8(b[i % b.length]) : 0;
    }
}
"""

WIDTHS = (8, 16, 32, 64, 112, 128, 160, 256, 256)

# In these templates {0}, {1} and {2} are words, {c} is a condition and {bits} is a width.
OPERATORS = (
    "({0} + {1})", "({0} + {1})", "({0} - {1})", "({0} * {1})", "({0} / ({1} | 1))",
    "({0} % ({1} | 1))", "({0} * {1} / ({2} | 1))", "({0} & {1})", "({0} | {1})", "({0} ^ {1})", "(~{0})",
    "({0} << uint8({1}))", "({0} >> {bits} - 3)", "uint256(int256({0}) >> uint8({1}))",
    "uint256(int256({0}) / int256({1} | 1))", "uint256(int256({0}) % int256({1} | 1))",
    "uint256(int256({0}) * int256({1}))", "uint256(uint{bits}({0}))",
    "uint256(uint{bits}({0}) + uint{bits}({1}))", "uint256(uint{bits}({0}) * uint{bits}({1}))",
    "uint256(int256(int{bits}(uint{bits}({0})) - int{bits}(uint{bits}({1}))))",
    "mulmod({0}, {1}, {2} | 1)", "addmod({0}, {1}, {2} | 1)", "({0} ** ({1} % 4))", "({c} ? {0} : {1})",
    "table[{0} % 3]", "table[{0}]", "uint256(grid[{0} & 1][{1}])", "m[{0} % 4]",
    "uint256(uint8(bytes32({0})[{1} % 32]))", "uint256(keccak256(abi.encode({0} % 4, {1})))",
    "uint256(ring[{0} % 11])", "triangle({0} % 4)", "({c} ? mixed({0}, {1}) : {2})",
)
READS = ("a", "uint256(low)", "uint256(high)", "uint256(int256(middle))", "list.length")
ARRAY_READS = ("v.length", "b.length", "word(v, x)", "word(v, r)", "octet(b, y)", "octet(b, r)", "passing")

STATEMENTS = (
    "r = {0};", "r += {0};", "r++;", "r ^= {0};", "a = {0};", "a += {0};", "a++;", "low = uint64({0});",
    "low--;", "middle = int64(int256({0}));", "high += uint128({0});", "table[{1} % 3] += {0};",
    "table[{1}] = {0};", "table[{1}] -= {2}; table[{0}] += {2};", "grid[{1} & 1][1] = uint128({0});",
    "m[{1} % 4] = {0};", "list.push(uint128({0}));", "if (list.length > 0) list.pop();",
    "if (list.length > 0) r += list[{1} % list.length]--;", "delete list;", "ring[{1} % 11] = uint32({0});",
    "{{ Item storage item = items[{c} ? address(1) : address(uint160({1}))]; item.id += uint128({0}); }}",
    "items[address(uint160({1} % 3))].parts.push({0});", "delete items[address(uint160({1} % 3))];",
    "r += ({c} ? triangle : count)({1} % 3);", "require({c});", "if ({c}) return r;",
    "try helper.add({0}) returns (uint256 total) {{ r += total; }} catch {{ a++; }}",
    "if (payable(helper).send({1} % 600)) r += address(this).balance;",
    "{{ uint256 s = {0}; assembly {{ r := xor(r, sload(mod(s, 3))) sstore(mod(r, 2), s) }} }}",
    "{{ uint256 s = {0}; assembly {{ r := signextend(mod(s, 33), add(r, byte(s, x))) }} }}",
    "{{ uint256 s = {0}; assembly {{ mstore(add(m, mod(s, 97)), y) mstore8(add(m, mod(y, 128)), s) }} }}",
    "{{ uint256 s = {0}; assembly {{ mcopy(add(m, mod(x, 64)), add(m, mod(y, 64)), mod(s, 65)) }} }}",
    "if ({c}) r += mixed({1}, {2}); assembly {{ r := xor(r, mload(sub(mload(64), and(y, 96)))) }}",
    "if ({c}) a = mixed({1}, r); m = [r, {2}, m[0], a];",
)
# Only for functions that take `uint256[] memory v` and `bytes memory b`.
ARRAY_STATEMENTS = (
    "words = v;", "v = words;", "words.push({0});", "delete words;", "v = new uint256[]({1} % 6);",
    "if (v.length > 0) v[{1} % v.length] = {0};", "text = b;", "b = text;", "delete text;",
    "text.push(bytes1(uint8({0})));", "if (text.length > 0) text.pop();",
    "if (b.length > 0) b[{1} % b.length] = bytes1(uint8({0}));", "b = abi.encodePacked(b, uint{bits}({0}));",
    "b = abi.encodePacked(uint{bits}({0}), b);", "b = abi.encodePacked(v);",
    "if (b.length >= 64) (x, y) = abi.decode(b, (uint256, uint256));", "r ^= uint256(bytes32(b));",
    "r ^= uint256(keccak256(b));", "r += named[b]++ + named[text]++;", "r ^= uint256(sha256(b));",
    "items[address(1)].parts = v;", "items[address(1)] = items[address(uint160({1} % 3))];", "passing += {0};",
    "(, b) = address(helper).call(abi.encodeCall(Helper.add, {0}));",
    "(, b) = address(helper).delegatecall(abi.encodeCall(Helper.add, {0}));",
    "(, b) = address(4).staticcall(b);", "b = msg.data[{1} % 40:{2} % 90 + 40];",
)
# Bodies of a loop over `j`, by its limit. Some read what earlier rounds wrote, and so are not copies.
SWEEPS = {
    "n": ("table[j] = {0};", "table[j + 1] = table[j] + {2};", "table[x - j] += j;", "list.push(uint128({1} + j));",
          "ring[j % 11] = uint32({1});", "grid[j & 1][j] = uint128(r++);", "words.push(table[j] + a);",
          "if (table[j] == {2}) break; a++;", "table[j / 2] = j;"),
    "list.length": ("r += list[j];", "list[j] = list[j / 2] + uint128({2});", "delete list[j];"),
    "words.length": ("r ^= words[j];", "words[j] = words[0] + j;", "if (words[j] > {2}) return j;"),
}
ARRAY_SWEEPS = {
    "v.length": ("words.push(v[j]);", "v[j] = {1};", "v[j] += v[j / 2];", "v[j] = word(v, j + 1);", "r += v[j];",
                 "table[v[j]] += j;", "table[j] = v[j];", "require(v[j] != {2});", "v[v.length - 1 - j] = v[j];"),
    "b.length": ("b[j] = b[j / 2] ^ bytes1(uint8({2}));", "r = r << 1 ^ uint8(b[j]);"),
}


def number(rng: random.Random, bits: int = 256) -> int:
    """Mostly small, or at a boundary."""
    power = 1 << rng.randrange(bits + 1)
    return rng.choice([rng.randrange(4), rng.randrange(300), power - 1, power, power + 1,
                       rng.randrange(power), int(10 ** rng.randrange(19))]) % (1 << bits)


@dataclass
class Writer:
    """Writes the body of a function of the words `x`, `y` and `n`, which returns `r`."""

    rng: random.Random
    has_arrays: bool
    counters: list[str] = field(default_factory=list)

    def leaf(self) -> str:
        choice = self.rng.random()
        if choice < 0.25:
            return f"uint256({number(self.rng)})"
        if choice < 0.75:
            return self.rng.choice(["x", "y", "r", *self.counters])
        return self.rng.choice(READS + ARRAY_READS * self.has_arrays)

    def condition(self, depth: int) -> str:
        a, b = self.value(depth), self.value(depth)
        relation = self.rng.choice(("<", "<=", "==", "!=", ">"))
        if self.rng.random() < 0.2:
            return f"int256({a}) {relation} int256({b})"
        if depth > 0 and self.rng.random() < 0.2:
            return f"({a} {relation} {b} {self.rng.choice(('&&', '||'))} {self.condition(0)})"
        return f"{a} {relation} {b}"

    def fill(self, template: str, *depths: int) -> str:
        return template.format(*map(self.value, depths), c=self.condition(0), bits=self.rng.choice(WIDTHS))

    def value(self, depth: int) -> str:
        if depth == 0:
            return self.leaf()
        return self.fill(self.rng.choice(OPERATORS), *(self.rng.randrange(depth) for _ in range(3)))

    def loop(self, depth: int) -> str:
        counter = f"i{len(self.counters)}"
        limits = ["3"]
        if not self.counters:
            limits += ["n", "n", "n % 7"] + ["v.length % 1000", "b.length % 20"] * self.has_arrays
        limit = self.rng.choice(limits)
        self.counters.append(counter)
        body = self.block(depth)
        if self.rng.random() < 0.3:
            body = f"if ({self.condition(0)}) {self.rng.choice(('break', 'continue'))}; {body}"
        self.counters.pop()
        header = self.rng.choice(("; {i} < {n}; {i}++", " = {n}; {i} > 0; {i}--", " = 1; {i} <= {n}; {i} += 2"))
        return f"for (uint256 {counter}{header.format(i=counter, n=limit)}) {{ {body} }}"

    def sweep(self) -> str:
        limit, bodies = self.rng.choice([*SWEEPS.items(), *list(ARRAY_SWEEPS.items()) * self.has_arrays])
        prelude = {"list.length": "list.push(uint128(j + y));", "words.length": "words.push(j ^ y);"}.get(limit)
        body = self.fill(self.rng.choice(bodies), 2, 1, 0)
        loops = [("n", prelude)] * bool(prelude) + [(limit, body)]
        return "unchecked { %s }" % " ".join(f"for (uint256 j; j < {n}; j++) {{ {each} }}" for n, each in loops)

    def statement(self, depth: int) -> str:
        choice = self.rng.randrange(6 if depth == 0 else 10 if self.counters else 12)
        if choice >= 10:
            return self.sweep()
        if choice >= 8:
            return self.loop(depth - 1)
        if choice >= 6:
            return f"if ({self.condition(1)}) {{ {self.block(depth - 1)} }} else {{ {self.block(depth - 1)} }}"
        template = self.rng.choice(STATEMENTS + ARRAY_STATEMENTS * self.has_arrays)
        # Counters and operands share the sixteen stack slots that the legacy pipeline can reach.
        plain = self.fill(template, self.rng.randrange(3 - len(self.counters) // 2), self.rng.randrange(2), 0)
        return f"unchecked {{ {plain} }}" if self.rng.random() < 0.7 else plain

    def block(self, depth: int) -> str:
        return " ".join(self.statement(depth) for _ in range(self.rng.randrange(1, 3)))

    def body(self, statements: int, depth: int) -> str:
        lines = ["uint256[4] memory m;", *(self.statement(depth) for _ in range(statements))]
        return "\n".join(f"        {line}" for line in lines)
