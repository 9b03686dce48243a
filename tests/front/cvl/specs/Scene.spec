using Tally as tally;
using Relay as relay;
using Ledger as ledger;

methods {
    function listed() external returns (uint256) envfree;
    function sold() external returns (uint256) envfree;
    function limit() external returns (uint256) envfree;
    function depth() external returns (uint256) envfree;
    function priceOf(uint256) external returns (uint256) envfree;
    function isLate() external returns (bool) envfree;
    function Tally.count() external returns (uint256) envfree;

    function _.hail() external => HAVOC_ALL;
    function _.nod() external => NONDET;
    function _.quote() external => NONDET;
    function _.rate() external => CONSTANT;
    function _.add(uint256) external => DISPATCHER(true);
    function _.wave() external => DISPATCHER(true);
    function _.priceOf(address asset) external with (env e) => price(calledContract, asset, e) expect uint256;
    unresolved external in Relay.forward(address, bytes) => DISPATCH [Tally.add(uint256)] default NONDET;

    function Rounding.up(uint256 x) internal returns (uint256) => rounded(x);
    function fee(uint256, uint256[] memory parts) internal returns (uint256) => parts.length;
}

ghost rounded(uint256) returns uint256;
ghost mapping(address => mapping(address => uint256)) prices;
ghost uint256 note { init_state axiom note == 0; }
persistent ghost mathint calls;

function price(address feed, address asset, env e) returns uint256 {
    if (asset == 0 || e.msg.sender != relay) revert();
    return prices[feed][asset];
}

hook CALL(uint g, address target, uint value, uint inStart, uint inSize, uint outStart, uint outSize) uint rc {
    if (selector == sig:ping().selector) calls = calls + 1;
}

// expect: violated envfreeFuncsStaticCheck saying TIMESTAMP
// expect: unknown wronglyEnvfree saying declared envfree
rule wronglyEnvfree() { assert !isLate(); }

// ---- Invariants ----

// expect: proved listedWithinLimit
invariant listedWithinLimit() listed() <= limit();

// expect: proved soldWithinLimit
invariant soldWithinLimit() sold() <= limit() {
    preserved { requireInvariant listedWithinLimit(); }
}

// expect: violated ownBlockReplacesGeneric/buy
// expect: proved ownBlockReplacesGeneric/constructor
invariant ownBlockReplacesGeneric() sold() <= limit() filtered { f -> false } {
    preserved { requireInvariant listedWithinLimit(); }
    preserved buy() with (env e) { require e.msg.sender != 0; }
}

// expect: proved requiredInTheInitialState saying the invariant listedWithinLimit holds
rule requiredInTheInitialState(env e, uint256 wanted) {
    bool heldBefore = listed() <= limit();
    setLimit(e, wanted);
    requireInvariant listedWithinLimit();
    assert heldBefore;
}

// expect: proved baseZeroesTheMainContract
invariant baseZeroesTheMainContract() sold() == 0 && note == 0 filtered { f -> false }

// expect: violated baseLeavesOtherContracts
invariant baseLeavesOtherContracts() tally.count() == 0 filtered { f -> false }

// expect: violated initialAxiomIsNotAssumedInRules
rule initialAxiomIsNotAssumedInRules() { assert note == 0; }

// expect: violated revertingBeforeIsNoExcuse/list
// expect: proved revertingBeforeIsNoExcuse/constructor
invariant revertingBeforeIsNoExcuse(uint256 id) priceOf(id) == 0
    filtered { f -> f.selector == sig:list(uint256).selector }

// expect: proved idleBetweenCalls
invariant idleBetweenCalls() depth() == 0;

// expect: violated idleDuringCalls/run saying strong invariant
// expect: proved idleDuringCalls/constructor
strong invariant idleDuringCalls() depth() == 0 filtered { f -> f.selector == sig:run(address).selector }

// The base leaves the storage of another contract arbitrary.
// expect: violated tallyIsSmall/constructor
strong invariant tallyIsSmall() tally.count() < 5 filtered { f -> false }

// expect: proved strongInvariantHoldsAfterEachHavoc
rule strongInvariantHoldsAfterEachHavoc(env e, address peer, bool early) {
    if (early) run(e, peer);
    uint256 between = tally.count();
    requireInvariant tallyIsSmall();
    run(e, peer);
    assert between < 5 && tally.count() < 5;
}

// expect: violated strongInvariantSaysNothingOfKnownCalls
rule strongInvariantSaysNothingOfKnownCalls(env e, address peer) {
    run(e, peer);
    buy(e);
    requireInvariant tallyIsSmall();
    assert tally.count() < 5;
}

// ---- Calls ----

// expect: proved linkedCallRunsTheCode
rule linkedCallRunsTheCode(env e) {
    mathint before = tally.count();
    buy(e);
    assert tally.count() == before + 1;
}

// expect: proved unresolvedCallDoesNotReenter saying does not re-enter
rule unresolvedCallDoesNotReenter(env e, address peer) {
    uint256 before = sold();
    mathint callsBefore = calls;
    run(e, peer);
    assert sold() == before && calls == callsBefore + 1;
}

// expect: violated unresolvedCallHavocsGhosts
rule unresolvedCallHavocsGhosts(env e, address peer) {
    uint256 before = note;
    run(e, peer);
    assert note == before;
}

// expect: violated unresolvedCallHavocsOthers
rule unresolvedCallHavocsOthers(env e, address peer) {
    uint256 before = tally.count();
    run(e, peer);
    assert tally.count() == before;
}

// expect: proved havocStaysInItsBranch
rule havocStaysInItsBranch(env e, address peer, bool hails) {
    uint256 before = relay.mark;
    if (hails) relay.hail(e, peer);
    assert !hails => relay.mark == before;
}

// expect: violated havocAllReenters
rule havocAllReenters(env e, address peer, bool hails) {
    uint256 before = relay.mark;
    if (hails) relay.hail(e, peer);
    assert relay.mark == before;
}

// expect: proved viewSummaries saying NONDET
rule viewSummaries(env e, address peer) {
    storage before = lastStorage;
    relay.nod(e, peer);
    assert relay.ratesAgree(e, peer) && lastStorage == before;
}

// expect: proved aViewSummaryDoesNotRevertByChance
rule aViewSummaryDoesNotRevertByChance(env e, address peer) {
    storage before = lastStorage;
    relay.nod(e, peer);
    relay.nod@withrevert(e, peer) at before;
    assert !lastReverted;
}

// expect: proved dispatcherRunsAKnownCallee
rule dispatcherRunsAKnownCallee(env e, address peer, uint256 amount) {
    mathint before = tally.count();
    relay.add(e, peer, amount);
    assert peer == tally && tally.count() == before + amount;
}

// expect: violated dispatchListRunsItsMethods
rule dispatchListRunsItsMethods(env e, address target, bytes data) {
    reset_storage tally;
    relay.forward(e, target, data);
    assert tally.count() == 0;
}

// expect: proved summaryMayRevert
rule summaryMayRevert(env e, address feed, address asset) {
    require e.msg.value == 0;
    uint256 found = relay.lookUp@withrevert(e, feed, asset);
    assert lastReverted <=> asset == 0;
    assert !lastReverted => found == prices[feed][asset];
}

// expect: proved internalSummaries
rule internalSummaries(env e, uint256 x) { assert cost(e, x) == rounded(x) + 3; }

// expect: violated summaryReplacesTheCode saying summary::up(
rule summaryReplacesTheCode(env e, uint256 x) { assert cost(e, x) > x; }

// expect: proved extensionUsesTheStorageOfItsBase
rule extensionUsesTheStorageOfItsBase(env e, uint256 value) {
    relay.setFirst(e, value);
    assert relay.mark == value;
}

// expect: violated nondetMayChangeItsMind
rule nondetMayChangeItsMind(env e, address peer) { assert relay.quotesAgree(e, peer); }

// expect: proved requiredInvariantDoesNotRevert saying does not revert
rule requiredInvariantDoesNotRevert(uint256 id) {
    requireInvariant revertingBeforeIsNoExcuse(id);
    assert id < listed();
}

// expect: proved structFieldsAreLinked
rule structFieldsAreLinked(env e, uint256 id, uint256 leg) {
    assert relay.follow(e, id, leg) == tally.count();
}

// expect: violated linkedFieldsCanChange
rule linkedFieldsCanChange(env e, uint256 id, uint256 leg, address peer) {
    relay.reroute(e, id, leg, peer);
    assert relay.follow(e, id, leg) == tally.count();
}

// expect: proved outerCallersAreNotReentered
rule outerCallersAreNotReentered(env e, uint256 id, address peer) {
    uint256 before = relay.mark(e);
    relay.poke(e, id, peer);
    assert relay.mark(e) == before;
}

// ---- Loops ----

// expect: proved copyingAndPushingLinesKeepsTheStamp
rule copyingAndPushingLinesKeepsTheStamp(env e, calldataarg lines) {
    uint256 before = ledger.page.stamp;
    ledger.write(e, lines);
    assert ledger.stamp(e) == before;
}

// expect: violated laterLinesCount
rule laterLinesCount(env e, calldataarg lines) {
    uint256 before = ledger.page.stamp;
    ledger.scribble(e, lines);
    assert ledger.page.stamp == before;
}

// expect: violated|bounded laterRoundsMayWriteOlderMemory
rule laterRoundsMayWriteOlderMemory(env e, uint256 n) {
    assert ledger.smudgedStamp(e, n) == ledger.page.stamp;
}

// expect: proved whatIsRequiredHoldsInEachRound
rule whatIsRequiredHoldsInEachRound(env e, Ledger.Rate[] list, uint256 id) {
    require ledger.rates(e, id) != 0;
    ledger.setRates(e, list, 0);
    assert ledger.rates(e, id) != 0;
}

// expect: violated|bounded whatIsRequiredMayBeLostInALaterRound
rule whatIsRequiredMayBeLostInALaterRound(env e, Ledger.Rate[] list, uint256 id) {
    require ledger.rates(e, id) != 0;
    ledger.setRates(e, list, 2);
    assert ledger.rates(e, id) != 0;
}

// expect: violated|bounded laterRoundsShowInAllOfStorage
rule laterRoundsShowInAllOfStorage(env e, Ledger.Rate[] list) {
    require list.length == 0 || ledger.rates(e, list[0].id) == list[0].value;
    storage before = lastStorage;
    ledger.setRates(e, list, 0);
    assert lastStorage[ledger] == before[ledger];
}

// expect: proved loopsOverTheSameEntriesRevertAlike
rule loopsOverTheSameEntriesRevertAlike(env e, uint256 value) {
    ledger.audit(e);
    ledger.restamp(e, value);
    ledger.audit@withrevert(e);
    assert !lastReverted;
}

// expect: violated loopsOverChangedEntriesNeedNot
rule loopsOverChangedEntriesNeedNot(env e, uint256 i, address payee) {
    ledger.audit(e);
    ledger.setPayee(e, i, payee);
    ledger.audit@withrevert(e);
    assert !lastReverted;
}

// expect: proved pushingKeepsEarlierStrings
rule pushingKeepsEarlierStrings(env e, uint256 i, calldataarg lines) {
    string before = ledger.memoOf(e, i);
    ledger.write(e, lines);
    assert ledger.memoOf(e, i) == before;
}

// expect: violated stringsOfOneLengthMayDiffer
rule stringsOfOneLengthMayDiffer(env e, uint256 i, string memo) {
    string before = ledger.memoOf(e, i);
    require memo.length == 1 && before.length == 1;
    ledger.setMemo(e, i, memo);
    assert ledger.memoOf(e, i) == before;
}

// expect: violated wrappedLengthIsSeen
rule wrappedLengthIsSeen(env e, uint256 rounds) {
    ledger.unwrite(e);
    assert ledger.lineCount(e, rounds) < 2^200;
}

// expect: violated knownCalleeInALoopRunsItsCode
rule knownCalleeInALoopRunsItsCode(env e, uint256 rounds) {
    uint256 before = ledger.page.stamp;
    ledger.nodAt(e, ledger, rounds);
    assert ledger.page.stamp == before;
}

// expect: proved pushedEntriesWereCheckedAndCompared
rule pushedEntriesWereCheckedAndCompared(env e, uint256[] list, uint256 i) {
    require i >= ledger.grades.length;
    ledger.grade(e, list, 0);
    assert ledger.grades(e, i) != 0 && ledger.grades(e, i) <= ledger.best(e);
}

// expect: violated laterEntriesMayBeUnchecked
rule laterEntriesMayBeUnchecked(env e, uint256[] list, uint256 i) {
    require i >= ledger.grades.length;
    ledger.grade(e, list, 2);
    assert ledger.grades(e, i) != 0;
}

// ---- Storage of the whole scene ----

// expect: proved allContractsAreReset
rule allContractsAreReset() {
    reset_storage allContracts;
    assert sold() == 0 && tally.count() == 0;
}

// expect: unknown nobodyIsWavedAt saying no contract has
rule nobodyIsWavedAt(env e, address peer, bool waves) {
    relay.wave(e, peer, waves);
    assert !waves;
}
