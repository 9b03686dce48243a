"""Inputs for bench_wide.py. Each dimension makes a job whose work is in proportion to its size."""
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass
class Job:
    files: dict[str, str]
    arguments: list[str]
    tally: str  # as the last line of the terminal's report starts, or for `view` as its title has it
    before: list[list[str]] = field(default_factory=list)  # the Nth of these runs prints to N.json
    keys: str = ""  # typed at a terminal


@dataclass
class Dimension:
    name: str
    size: int  # the smaller one
    make: Callable[[int], Job]


DIMENSIONS: list[Dimension] = []
HEAD = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.0;\n"


def dimension(size: int) -> Callable[[Callable[[int], Job]], Callable[[int], Job]]:
    def register(make: Callable[[int], Job]) -> Callable[[int], Job]:
        DIMENSIONS.append(Dimension(make.__name__.replace("_", ": ", 1).replace("_", " "), size, make))
        return make
    return register


def each(count: int, line: Callable[[int], str], between: str = "\n") -> str:
    return between.join(line(i) for i in range(count))


def contract(name: str, *members: str) -> str:
    return f"contract {name} {{\n" + "\n".join(members) + "\n}\n"


def gauges(count: int, name: str = "Gauges", more: str = "") -> str:
    """Functions that each move one level up to a cap. 220 of them come near the limit of 24 KiB."""
    return contract(name, "uint256 public level;", more, each(count, lambda i: f"""\
function raise{i}(uint256 by) external {{
    require(by <= {i + 1} && level <= 1000 - by);
    level += by;
}}"""))


def branches(count: int) -> str:
    return "uint256 sum;\n" + each(count, lambda i: f"if (x % 1024 > {i} && y & {1 << i % 200} != 0) sum += {i % 7 + 1};")


# ---- assay test ----

def project(source: str, tally: str = "1 proved") -> Job:
    return Job({"foundry.toml": "[profile.default]\n", "test/Grown.t.sol": HEAD + source},
               ["test", "--no-build"], tally)


def one_test(body: str, members: str = "", others: str = "", tally: str = "1 proved") -> Job:
    test = f"function check_it(uint256 x, uint256 y) public {{\n{body}\n}}"
    return project(others + contract("Grown", members, test), tally)


def small_test(i: int, holds: bool = True) -> str:
    return f"function check_{i}(uint64 x) public pure {{ assert(uint256(x) + {i + 1} {'>' if holds else '!= 77 +'} {i}); }}"


@dimension(30)
def test_tests_in_a_contract(n: int) -> Job:
    return project(contract("Grown", each(n, small_test)), f"{n} proved")


@dimension(30)
def test_failing_tests(n: int) -> Job:
    return project(contract("Grown", each(n, lambda i: small_test(i, False))), f"{n} violated")


@dimension(30)
def test_test_files(n: int) -> Job:
    job = project(gauges(2), f"{n} proved")
    for i in range(n):
        job.files[f"test/Part{i}.t.sol"] = HEAD + 'import "./Grown.t.sol";\n' + contract(
            f"Part{i}", "Gauges g;", "function setUp() public { g = new Gauges(); }",
            f"function check_it(uint256 x) public {{ g.raise1(x); assert(g.level() <= {i + 2}); }}")
    return job


@dimension(22)
def test_contract_size(n: int) -> Job:
    return one_test("(bool ok,) = address(g).call(abi.encodePacked(bytes4(uint32(x)), y));\n"
                    "assert(!ok || g.level() <= 1000);", "Gauges g = new Gauges();", gauges(n))


@dimension(5)
def test_contracts_in_a_system(n: int) -> Job:
    return one_test(each(n, lambda i: f"g{i}.raise1(x); assert(g{i}.level() == x);"),
                    each(n, lambda i: f"Gauges{i} g{i} = new Gauges{i}();"),
                    each(n, lambda i: gauges(10 + i % 5, f"Gauges{i}")))


@dimension(50)
def test_branches(n: int) -> Job:
    return one_test(branches(n) + f"\nassert(sum <= {7 * n});")


@dimension(1000)
def test_storage_writes(n: int) -> Job:
    return one_test(f"for (uint256 i; i < {n}; i++) m[i] = x ^ i;\n"
                    f"for (uint256 i; i < {n}; i++) assert(m[i] ^ i == x);", "mapping(uint256 => uint256) m;")


@dimension(100)
def test_writes_at_symbolic_keys(n: int) -> Job:
    return one_test(f"unchecked {{ for (uint256 i; i < {n}; i++) m[x + i] = i; }}\nassert(m[y] < {n});",
                    "mapping(uint256 => uint256) m;")


@dimension(100)
def test_call_depth(n: int) -> Job:
    return one_test(f"assert(this.down({n}, x) == x);", """\
function down(uint256 left, uint256 x) external returns (uint256) {
    return left == 0 ? x : this.down(left - 1, x);
}""")


@dimension(300)
def test_calls_in_a_counterexample(n: int) -> Job:
    return one_test(f"for (uint256 i; i < {n}; i++) this.note(i);\nassert(x != last);",
                    "uint256 last; event Noted(uint256 i);\n"
                    "function note(uint256 i) external { last = i; emit Noted(i); }", tally="1 violated")


# ---- assay check ----

def checked(source: str, tally: str = "1 proved") -> Job:
    return Job({"Grown.sol": HEAD + source}, ["check", "Grown.sol", "--contract", "Grown"], tally)


CAPPED = "function audit() external view { assert(level <= 1000); }"


@dimension(22)
def check_contract_size(n: int) -> Job:
    return checked(gauges(n, "Grown", CAPPED))


@dimension(3)
def check_assertions(n: int) -> Job:
    audits = each(n, lambda i: f"function audit{i}() external view {{ assert(level <= {1000 + i}); }}")
    return checked(gauges(2, "Grown", audits), f"{n} proved")


@dimension(6)
def check_state_variables(n: int) -> Job:
    return checked(contract("Grown", each(n, lambda i: f"uint256 v{i};"),
                            each(n, lambda i: f"function set{i}(uint256 x) external {{ require(x <= 9); v{i} = x; }}"),
                            f"function audit() external view {{ assert(v0 + v{n - 1} <= 18); }}"))


@dimension(3)
def check_contracts_in_a_system(n: int) -> Job:
    return checked(gauges(3) + contract("Grown", each(n, lambda i: f"Gauges g{i} = new Gauges();"),
                                        f"function audit() external view {{ assert(g{n - 1}.level() <= 1000); }}"))


@dimension(20)
def check_branches(n: int) -> Job:
    return checked(contract("Grown", "uint256 last;",
                            f"function f(uint256 x, uint256 y) external {{\n{branches(n)}\nlast = sum; }}",
                            f"function audit() external view {{ assert(last <= {7 * n}); }}"))


@dimension(2)
def check_annotations(n: int) -> Job:
    return checked(contract("Grown", "uint256 last;", each(n, lambda i: f"""\
/// @notice postcondition last == x + {i}
function set{i}(uint256 x) public {{ last = x + {i}; }}""")), f"{n} proved")


def dispatcher(count: int, doubling: str) -> str:
    """Each selector stores twice its argument in a slot of its own: 24 bytes of code apiece."""
    start = 5 + 11 * count + 3
    table = each(count, lambda i: f"8063{i + 1:08x}1461{start + 13 * i:04x}57", "")
    return "5f3560e01c" + table + "5f5ffd" + each(count, lambda i: f"5b600435{doubling}61{i:04x}5500", "")


@dimension(100)
def check_bytecode_size(n: int) -> Job:
    return Job({"a.hex": dispatcher(n, "5b5b8001")}, ["check", "a.hex"], f"{n + 1} proved")


# ---- assay spec ----

def specified(methods: int, rules: str, results: int) -> Job:
    """The check of `envfree` is one result more."""
    return Job({"Gauges.sol": HEAD + gauges(methods),
                "Grown.conf": '{"files": ["Gauges.sol"], "verify": "Gauges:Grown.spec"}',
                "Grown.spec": "methods { function level() external returns (uint256) envfree; }\n" + rules},
               ["spec", "Grown.conf"], f"{results + 1} proved")


def monotony(i: int) -> str:
    return f"""rule rises{i}(method f, env e, calldataarg args) {{
    mathint before = level();
    f(e, args);
    assert level() + {i} >= before;
}}"""


@dimension(4)
def spec_rules(n: int) -> Job:
    return specified(9, each(n, monotony), 10 * n)


@dimension(22)
def spec_methods(n: int) -> Job:
    return specified(n - 1, each(3, monotony), 3 * n)


@dimension(2)
def spec_rules_over_loops(n: int) -> Job:
    """Each of the ten methods copies or pushes strings, and is run once for all rules."""
    methods = each(5, lambda i: f"""function add{i}(Line[] calldata more) external {{
    for (uint256 k = 0; k < more.length; k++) lines.push(more[k]);
    level += {i}; }}
function count{i}() external {{ Line[] memory copy = lines; level += copy.length; }}""")
    source = contract("Gauges", "struct Line { address payee; string memo; }\nLine[] lines;\n"
                                f"uint256 public level;\n{methods}")
    job = specified(0, each(n, monotony), 11 * n)
    job.files["Gauges.sol"] = HEAD + source
    return job


@dimension(20)
def spec_calls_in_a_rule(n: int) -> Job:
    calls = each(n, lambda i: f"uint256 by{i}; raise{i % 3}(e, by{i});")
    return specified(3, f"rule capped(env e) {{\n{calls}\nassert level() <= 1000; }}", 1)


@dimension(500)
def spec_definitions(n: int) -> Job:
    definitions = each(n, lambda i: f"definition D{i}(uint256 x) returns mathint = x + {i};")
    asserts = each(n, lambda i: f"assert D{i}(x) >= {i};")
    return specified(1, f"{definitions}\nrule all(uint256 x) {{\n{asserts} }}", 1)


# ---- assay equiv ----

def compared(first: str, second: str, tally: str) -> Job:
    return Job({"Grown.sol": HEAD + first + second}, ["equiv", "Grown.sol:A", "Grown.sol:B"], tally)


@dimension(22)
def equiv_contract_size(n: int) -> Job:
    return compared(gauges(n, "A"), gauges(n, "B").replace("level += by;", "unchecked { level += by; }"),
                    f"{n + 2} proved")


@dimension(100)
def equiv_bytecode_size(n: int) -> Job:
    return Job({"a.hex": dispatcher(n, "5b5b8001"), "b.hex": dispatcher(n, "5b60011b")},
               ["equiv", "a.hex", "b.hex"], f"{n + 1} proved")


@dimension(20)
def equiv_branches(n: int) -> Job:
    function = f"function f(uint256 x, uint256 y) external pure returns (uint256) {{\n{branches(n)}\nreturn sum; }}"
    return compared(contract("A", function), contract("B", function.replace("x % 1024", "x & 1023")), "2 proved")


@dimension(100)
def equiv_storage_writes(n: int) -> Job:
    function = f"mapping(uint256 => uint256) m;\nfunction f(uint256 x) external {{ for (uint256 i; i < {n}; i++) m[i] = x ^ i; }}"
    return compared(contract("A", function), contract("B", function.replace("x ^ i", "i ^ x")), "2 proved")


# ---- assay model ----

def program(body: str, before: str = "") -> Job:
    return Job({"a.c": f"void reach_error(void);\nunsigned __VERIFIER_nondet_uint(void);\n{before}\n"
                       f"int main() {{\nunsigned x = __VERIFIER_nondet_uint() % 100, sum = 0;\n{body}\n}}\n"},
               ["model", "a.c"], "1 proved")


@dimension(200)
def model_branches_in_C(n: int) -> Job:
    return program(each(n, lambda i: f"if (__VERIFIER_nondet_uint()) sum += {i % 7};") +
                   f"\nif (sum > {7 * n}) reach_error();")


@dimension(300)
def model_variables_in_C(n: int) -> Job:
    return program("unsigned v0 = x;\n" + each(n, lambda i: f"unsigned v{i + 1} = v{i} + 1;") +
                   f"\nif (v{n} != x + {n}) reach_error();")


@dimension(50)
def model_call_depth_in_C(n: int) -> Job:
    return program(f"if (f{n}(x) != x + {n}) reach_error();", "unsigned f0(unsigned a) { return a; }\n" +
                   each(n, lambda i: f"unsigned f{i + 1}(unsigned a) {{ return f{i}(a) + 1; }}"))


def automaton(variables: int, edges: int) -> Job:
    text = (each(variables, lambda i: f"var v{i} : int") + "\nmain process p {\ninit loc start\nerror loc bad\n" +
            each(edges + 1, lambda i: f"loc l{i}") + "\nstart -> l0 { v0 := 0 }\n" +
            each(edges, lambda i: f"l{i} -> l{i + 1} {{ v{(i + 1) % variables} := v{i % variables} + 1 }}") +
            f"\nl{edges} -> bad {{ assume v{edges % variables} /= {edges} }}\n}}\n")
    return Job({"a.cfa": text}, ["model", "a.cfa"], "1 proved")


@dimension(3000)
def model_locations(n: int) -> Job:
    return automaton(2, n)


@dimension(300)
def model_variables_in_an_automaton(n: int) -> Job:
    return automaton(n, n)


def twin_registers(length: int, properties: int) -> Job:
    """Two shift registers with one input. Each property says that they agree at some place."""
    gates = 2 + 2 * length
    text = (f"aag {gates - 1 + properties} 1 {2 * length} 0 {properties} {properties}\n2\n" +
            each(2 * length, lambda i: f"{4 + 2 * i} {max(2, 2 * i)}") + "\n" +
            each(properties, lambda i: f"{2 * (gates + i)}") + "\n" +
            each(properties, lambda i: f"{2 * (gates + i)} {4 * (length - i % length)} {4 * (length - i % length) + 3}"))
    return Job({"a.aag": text + "\n"}, ["model", "a.aag"], f"{properties} proved")


@dimension(200)
def model_latches(n: int) -> Job:
    return twin_registers(n // 2, 1)


@dimension(50)
def model_properties_of_a_circuit(n: int) -> Job:
    return twin_registers(8, n)


# ---- assay net ----

def philosophers(count: int) -> str:
    def seat(i: int) -> str:
        idle = [f"think{i}", f"fork{i}", f"fork{(i + 1) % count}"]
        return (f"<place id='think{i}' initialMarking='1'/><place id='fork{i}' initialMarking='1'/><place id='eat{i}'/>"
                f"<transition id='sit{i}'/><transition id='rise{i}'/>"
                f"<arc source='sit{i}' target='eat{i}'/><arc source='eat{i}' target='rise{i}'/>" +
                "".join(f"<arc source='{p}' target='sit{i}'/><arc source='rise{i}' target='{p}'/>" for p in idle))
    return f"<pnml><net id='n'>\n{each(count, seat)}\n</net></pnml>\n"


@dimension(3000)
def net_places(n: int) -> Job:
    return Job({"a.pnml": philosophers(n // 3)}, ["net", "a.pnml", "--always", "eat0 + eat1 <= 1"], "1 proved")


@dimension(1000)
def net_steps_of_a_witness(n: int) -> Job:
    steps = each(n, lambda i: f"<place id='p{i + 1}'/><transition id='t{i}'/>"
                              f"<arc source='p{i}' target='t{i}'/><arc source='t{i}' target='p{i + 1}'/>")
    return Job({"a.pnml": f"<pnml><net id='n'><place id='p0' initialMarking='1'/>\n{steps}\n</net></pnml>\n"},
               ["net", "a.pnml", "--always", f"p{n} = 0"], "1 violated")


@dimension(30)
def net_properties(n: int) -> Job:
    conditions = [f"--always=eat{i % 9} + eat{i % 9 + 1} <= {1 + i // 9}" for i in range(n)]
    return Job({"a.pnml": philosophers(10)}, ["net", "a.pnml", *conditions], f"{n} proved")


# ---- assay list, merge and view ----

def listed(job: Job, last: str, *more: str) -> Job:
    return Job(job.files, ["list", *job.arguments, *more], last)


@dimension(30)
def list_test_files(n: int) -> Job:
    return listed(test_test_files(n), "Part")


@dimension(400)
def list_rules(n: int) -> Job:
    return listed(spec_rules(n), "envfree")


@dimension(6000)
def list_properties_of_a_shard(n: int) -> Job:
    return listed(twin_registers(8, n), f"b{n - 1}", "--shard=2/2")


def merged(job: Job, shards: int) -> Job:
    return Job(job.files, ["merge", *(f"{i}.json" for i in range(shards))], job.tally,
               [[*job.arguments, "--json", "--record", f"--shard={i + 1}/{shards}"] for i in range(shards)])


@dimension(300)
def merge_results(n: int) -> Job:
    return merged(twin_registers(8, n), 4)


@dimension(20)
def merge_shards(n: int) -> Job:
    return merged(twin_registers(8, 5 * n), n)


@dimension(30)
def merge_test_files(n: int) -> Job:
    return merged(test_test_files(n), 4)


def viewed(job: Job, keys: str) -> Job:
    """Each key redraws the screen."""
    return Job(job.files, ["view"], job.tally, [[*job.arguments, "--record"]], keys + "q")


@dimension(300)
def view_results(n: int) -> Job:
    return viewed(twin_registers(8, n), "j" * 50)


@dimension(30)
def view_branches_in_a_graph(n: int) -> Job:
    return viewed(test_branches(n), "\n" + "jp" * 25)


@dimension(300)
def view_calls_in_a_counterexample(n: int) -> Job:
    return viewed(test_calls_in_a_counterexample(n), " " * 25 + "c" + "j" * 25)
