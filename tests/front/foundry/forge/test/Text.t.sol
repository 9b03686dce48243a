// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import "./Box.sol";
import "./Vm.sol";

/// Text, the environment and files.
contract TextTest {
    Box box = new Box();
    Box other = new Box();

    function test_toString() public {
        vm.assertEq(vm.toString(uint256(12)), "12");
        vm.assertEq(vm.toString(int256(-12)), "-12");
        vm.assertEq(vm.toString(true), "true");
        vm.assertEq(vm.toString(bytes(hex"00ab")), "0x00ab");
        vm.assertEq(vm.toString(bytes("")), "0x");
        vm.assertEq(vm.toString(address(this)), "0x7FA9385bE102ac3EAc297483Dd6233D62b3e1496");
        assert(vm.parseBytes32(vm.toString(bytes32("a"))) == "a");
    }

    function test_numbers() public {
        assert(vm.parseUint("0x10") == 16 && vm.parseUint("1.5 ether") == 1.5 ether);
        assert(vm.parseUint("2e3") == 2000 && vm.parseInt("-0x10") == -16);
    }

    function test_otherValues() public {
        assert(vm.parseBool("TRUE") && !vm.parseBool("0") && vm.parseBytes("abcd").length == 2);
        assert(vm.parseAddress("0x7fa9385be102ac3eac297483dd6233d62b3e1496") == address(this));
    }

    function test_fails_negativeUint() public {
        vm.parseUint("-1");
    }

    function test_fails_fraction() public {
        vm.parseUint("1.5");
    }

    function test_fails_largeInt() public {
        vm.parseInt(vm.toString(uint256(1 << 255)));
    }

    function test_fails_shortAddress() public {
        vm.parseAddress("0x12");
    }

    function test_variables() public {
        vm.setEnv("ASSAY_ONE", "12");
        vm.setEnv("ASSAY_MANY", "1, -2");
        assert(vm.envUint("ASSAY_ONE") == 12 && vm.envInt("ASSAY_MANY", ",")[1] == -2);
        assert(vm.envOr("ASSAY_ONE", 5) == 12 && vm.envOr("ASSAY_MANY", 5) == 5);
        vm.assertEq(vm.envString("ASSAY_FROM_FILE"), "two words");
    }

    function test_defaults() public {
        string[] memory texts = new string[](2);
        texts[1] = "b";
        vm.assertEq(vm.envOr("ASSAY_UNSET", ",", texts)[1], "b");
        assert(!vm.envExists("ASSAY_UNSET"));
    }

    function test_fails_unsetVariable() public {
        vm.envUint("ASSAY_UNSET");
    }

    function test_json() public {
        string memory json = vm.readFile("data/owners.json");
        vm.assertEq(vm.parseJsonString(json, ".owners[0].name"), "ann");
        assert(vm.parseJsonUint(json, "$.owners[0].stake") == 12);
        assert(vm.parseJsonUintArray(json, ".ids")[1] == 16);
        assert(vm.keyExistsJson(json, ".open") && !vm.keyExistsJson(json, ".shut"));
    }

    function test_fails_missingFile() public {
        assert(!vm.exists("data/none"));
        vm.readFile("data/none");
    }

    function test_variablesInText() public {
        vm.setEnv("ASSAY_LIST", ",1");
        vm.assertEq(vm.resolveEnv("<${ASSAY_LIST}>"), "<,1>");
        assert(vm.envInt("ASSAY_LIST", ",").length == 0 && vm.isContext(0) && vm.isContext(1) && !vm.isContext(4));
    }

    function test_lines() public {
        vm.assertEq(vm.readLine("data/lines.txt"), "one");
        vm.assertEq(vm.readLine("data/./lines.txt"), "");
        vm.assertEq(vm.readLine("data/lines.txt"), "three");
        vm.assertEq(vm.readLine("data/lines.txt"), "");
        vm.closeFile("data/lines.txt");
        vm.assertEq(vm.readLine("data/lines.txt"), "one");
        vm.assertEq(vm.currentFilePath(), "test/Text.t.sol");
    }

    function test_failingProgram() public {
        FfiResult memory result = vm.tryFfi(vm.split("ls data/none", " "));
        assert(result.status == 2 && result.output.length == 0 && result.complaint.length > 0);
    }

    function test_strings() public {
        vm.assertEq(vm.toUppercase(vm.trim(" \ta b\n")), "A B");
        vm.assertEq(vm.replace("ab", "", "-"), "-a-b-");
        vm.assertEq(vm.toBase64URL(hex"fbff"), "-_8=");
        assert(vm.split("", ",").length == 1 && vm.split("a,,", ",").length == 3);
        assert(vm.indexOf("abc", "c") == 2 && vm.indexOf("abc", "d") == type(uint256).max);
    }

    struct Unsorted {
        uint256 weight;
        bool alive;
    }

    function test_guessedTypes() public {
        string memory json = '{"z": [{"alive": true, "weight": 100000000000000000000}], "a b": {"y": "0x1", "x": -2}, "n": null}';
        assert(abi.decode(vm.parseJson(json, ".z"), (Unsorted[]))[0].weight == 1e20);
        assert(keccak256(vm.parseJson(json, "['a b']")) == keccak256(abi.encodePacked(uint256(32), abi.encode(-2, hex"01"))));
        assert(vm.keyExistsJson(json, ".n") && vm.parseJson(json, ".none").length == 0);
        assert(abi.decode(vm.parseJson("[[1], [2]]", "[*][0]"), (uint256[]))[1] == 2);
        vm.assertEq(vm.parseJsonKeys(json, ".")[1], "a b");
    }

    function test_describedTypes() public {
        bytes memory data = vm.parseJsonType('{"alive": true, "weight": "0x10"}', "Unsorted(bool alive,uint256 weight)");
        assert(abi.decode(data, (Unsorted)).weight == 16);
        assert(abi.decode(vm.parseJsonType('["0x1234", 2]', "(bytes2,uint8)"), (bytes2)) == 0x1234);
    }

    function test_fails_valueTooWide() public {
        vm.parseJsonType("[256]", "uint8[]");
    }

    function test_toml() public {
        string memory toml = 'z = 0x10\nn = "null"\n[a]\nf = -inf';
        assert(abi.decode(vm.parseToml(toml, ".z"), (uint256)) == 16 && abi.decode(vm.parseToml(toml, ".n"), (uint256)) == 0);
        vm.assertEq(abi.decode(vm.parseToml(toml, ".a.f"), (string)), "-inf");
        vm.assertEq(vm.parseTomlKeys(toml, "$")[2], "a");
    }

    function test_envFile() public {
        vm.assertEq(vm.envString("ASSAY_EMPTY"), "");
        vm.assertEq(vm.envString("ASSAY_JOINED"), "<two words>#kept");
        vm.assertEq(vm.envString("ASSAY_QUOTED"), "${ASSAY_FROM_FILE}");
        vm.assertEq(vm.envString("ASSAY_ESCAPED"), 'a"\nb');
        vm.setEnv("ASSAY_SPACED", "'a, b'");
        vm.assertEq(vm.envString("ASSAY_SPACED"), "a, b");
    }
}
