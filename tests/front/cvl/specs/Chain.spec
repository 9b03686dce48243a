methods {
    function parent(uint256) external returns (uint256) envfree;
    function sealedMotto() external returns (bytes32) envfree;
}

ghost above(uint256, uint256) returns bool;
ghost mapping(bytes32 => bool) isKnown;

// expect: proved envfreeFuncsStaticCheck
hook Sload uint256 next parent[KEY uint256 key] {
    assert above(next, key);
}

definition isTransitive() returns bool =
    forall uint256 x. forall uint256 y. forall uint256 z. above(x, y) && above(y, z) => above(x, z);

// expect: proved aLongChainIsClosed
rule aLongChainIsClosed(uint256 a) {
    require isTransitive();
    require above(a, 1) && above(1, 2) && above(2, 3) && above(3, 4) && above(4, 5) && above(5, 6);
    require above(6, 7) && above(7, 8) && above(8, 9) && above(9, 10) && above(10, 11);
    assert above(a, 11);
}

// expect: violated aBrokenChainIsNot
rule aBrokenChainIsNot(uint256 a) {
    require isTransitive();
    require above(a, 1) && above(1, 2) && above(2, 3) && above(3, 4) && above(4, 5) && above(5, 6);
    require above(7, 8) && above(8, 9) && above(9, 10) && above(10, 11);
    assert above(a, 11);
}

// expect: violated aDigestOfADigestIsReplayed
rule aDigestOfADigestIsReplayed() {
    assert !isKnown[sealedMotto()];
}
