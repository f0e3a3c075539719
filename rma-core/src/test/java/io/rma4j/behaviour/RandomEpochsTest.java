package io.rma4j.behaviour;

/** Random programs against a sequential model. {@code -Dseeds=N} tries more of them. */
class RandomEpochsTest {
    @Case(ranks = {1, 2, 3, 8})
    void randomEpochsFollowTheModelUnderTinyLimits(Rig rig) {
        check(rig.cramped(), 1);
    }

    @Case(ranks = 3)
    void randomEpochsFollowTheModelWhenNothingIsEager(Rig rig) {
        check(rig.cramped().set("rma.eager.limit", "0"), 2);
    }

    @Case(ranks = {2, 3})
    void randomEpochsFollowTheModelWhenEagerMessagesExceedTheRing(Rig rig) {
        check(rig.cramped().set("rma.eager.limit", "64k"), 3);
    }

    @Case(ranks = {2, 3})
    void randomEpochsFollowTheModelByDefault(Rig rig) {
        check(rig, 4);
    }

    private static void check(Rig rig, long family) {
        for (int i = 0; i < Integer.getInteger("seeds", 1); i++) {
            long seed = 1_000L * i + 100 * family + rig.ranks();
            int epochs = rig.repeats(rig.ranks() > 3 ? 15 : 60);
            rig.run(RandomProgram.LENGTH, (world, window) -> new RandomProgram(world, window, seed).run(epochs));
        }
    }
}
