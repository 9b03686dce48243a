#include "front/foundry/recipes.h"

#include "explore/trace.h"

static void say_set_up(const struct suite *suite, json_object *recipe) {
    json_object *part = recipe_part(recipe, RECIPE_SET_UP);
    bool has_set_up = contract_function(suite->contract, hash_selector("setUp()")) != NULL;
    recipe_import(recipe, suite->contract);
    recipe_say_chain(part, suite->workspace->chain);
    recipe_say(part, "setUpAs(creationCode(), %s);", has_set_up ? "true" : "false");
    json_object *opening = recipe_part(recipe, RECIPE_OPENING);
    recipe_say(opening, "becomeTest();");
    for (unsigned i = 0; i < suite->preparations->len; i++)
        recipe_say(opening, "failOnRevert(run(%b, gasleft()));", suite->preparations->pdata[i]);
}

static void say_values(const struct rig *rig, json_object *recipe) {
    const GPtrArray *answers = rig->cheats.answers;
    for (unsigned i = 0; i < answers->len; i++)
        recipe_say(recipe_add_turn(recipe, RECIPE_ANSWERS), "return %b;", answers->pdata[i]);
    const GArray *accounts = rig->suite->rig.cheats.arbitrary_accounts;
    for (unsigned i = 0; accounts != NULL && i < accounts->len; i++) {
        u256 account = g_array_index(accounts, u256, i);
        g_autofree char *format = g_strdup_printf("if (account == %s) vm.store(account, %%w, %%w);",
                                                  decode_address(account).text);
        recipe_say_reads(recipe_part(recipe, RECIPE_STORAGE), &rig->evm,
                         arbitrary_storage_name(account), format);
    }
    if (answers->len == 0 && accounts == NULL)
        return;
    json_object *list = json_set_array(recipe, RECIPE_REMAPPINGS);
    for (char **remapping = project_settings(rig->cheats.project)->remappings; *remapping != NULL;
         remapping++)
        json_object_array_add(list, json_new_text(*remapping));
}

json_object *test_recipe(const struct test *test, const struct rig *rig, const struct state *state,
                         uint64_t gas) {
    struct terms *tt = state->evm->tt;
    json_object *recipe = json_object_new_object();
    json_object *steps = recipe_part(recipe, RECIPE_STEPS);
    say_set_up(test->suite, recipe);
    say_values(rig, recipe);
    const struct frame *outermost = outermost_frame(state);
    /* In Forge a failed assertion reverts, which the test may catch. */
    const struct frame *asserting =
        state->request.stop == STOP_FAILED && state->frame->depth > 1 ? state->frame->caller : NULL;
    if (asserting != NULL)
        recipe_say(steps, "vm.startStateDiffRecording();");
    g_autoptr(GByteArray) input = data_concrete(tt, outermost->message.input);
    recipe_say(steps, "last = run(%b, %s);", input,
               gas != 0 ? u256_decimal(u256_from(gas)).text : "gasleft()");
    if (test->must_fail)
        recipe_say(steps, "failOnSuccess(last);");
    else if (test->fails_by_revert && state->frame->outcome != OUTCOME_RETURNED)
        recipe_say(steps, "failOnRevert(last);");
    else
        recipe_say_failure(steps, state);
    if (asserting != NULL) {
        g_autoptr(GByteArray) data = data_concrete(tt, asserting->message.input);
        recipe_say(steps, "failOnInnerRevert(%a, %b);", asserting->message.recipient.value, data);
    }
    return recipe;
}

void invariant_complete_recipe(const struct test *test, const struct rig *rig,
                               const GByteArray *check, json_object *recipe) {
    const struct abi_entry *function = test->function;
    json_object *steps = recipe_part(recipe, RECIPE_STEPS);
    say_set_up(test->suite, recipe);
    say_values(rig, recipe);
    if (!json_flag(recipe, "ends_in_probe"))
        return;
    recipe_say(steps, "// the check");
    recipe_say(steps, "last = run(%b, gasleft());", check);
    if (g_str_has_prefix(function->name, "echidna_revert_")) {
        recipe_say(steps, "failOnSuccess(last);");
    } else if (g_str_has_prefix(function->name, "echidna_") && function->outputs->count > 0) {
        recipe_say(steps, "failOnFalse(last);");
    } else {
        recipe_say(steps, "failOnRevert(last);");
        recipe_say(steps, "failOnFlag();");
    }
}
