package io.rma4j.behaviour;

import static io.rma4j.FenceHint.NO_PRECEDE;
import static io.rma4j.FenceHint.NO_SUCCEED;
import static io.rma4j.LockMode.EXCLUSIVE;
import static io.rma4j.LockMode.SHARED;
import static io.rma4j.behaviour.Data.assertLongs;
import static io.rma4j.behaviour.Data.next;
import static io.rma4j.behaviour.Data.previous;
import static io.rma4j.behaviour.Data.zeros;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.rma4j.Communicator;
import io.rma4j.EpochException;
import io.rma4j.Op;
import io.rma4j.Window;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Which calls each state of a window allows. After every refusal the epoch goes on to its proper end. */
class EpochRulesTest {
    @Case(ranks = {1, 2})
    void operationsOutsideAnEpochAreRefused(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            assertNoAccess(window, target);
            window.fence();
            window.fence(NO_SUCCEED);
            assertNoAccess(window, target);
            window.lock(target, SHARED);
            window.unlock(target);
            assertNoAccess(window, target);
            window.lockAll();
            window.unlockAll();
            assertNoAccess(window, target);
            world.barrier();
            window.post(previous(world));
            assertNoAccess(window, target);
            window.start(target);
            window.complete();
            assertNoAccess(window, target);
            window.await();
            assertLongs(window.local(), 0, 0);
            assertUsable(world, window);
        });
    }

    @Case(ranks = {1, 2})
    void anEpochThatWasUsedLeavesNoAccessBehind(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            window.fence();
            use(window, target);
            window.fence();
            use(window, target);
            assertRefused(() -> window.flush(target), window::lockAll);
            window.fence(NO_SUCCEED);
            assertNoAccess(window, target);

            for (boolean all : List.of(false, true)) {
                if (all) {
                    window.lockAll();
                } else {
                    window.lock(target, SHARED);
                }
                use(window, target);
                window.flush(target);
                if (all) {
                    window.unlockAll();
                } else {
                    window.unlock(target);
                }
                assertNoAccess(window, target);
                assertRefused(() -> window.flush(target));
            }

            world.barrier();
            window.post(previous(world));
            window.start(target);
            use(window, target);
            assertRefused(() -> window.flush(target));
            window.complete();
            assertNoAccess(window, target);
            window.await();
            assertUsable(world, window);
        });
    }

    /** Operates on a window of two longs, and shows that its bounds hold after the first operation too. */
    private static void use(Window window, int target) {
        window.putLong(target, 1, 0);
        window.putLong(target, 1, 0);
        for (long index : new long[] {-1, 2, 1L << 61, Long.MIN_VALUE}) {
            assertThatIndexOutOfBoundsException()
                    .isThrownBy(() -> window.putLong(target, index, 1))
                    .withMessageContaining("its window has 2");
        }
    }

    @Case(ranks = {1, 2})
    void anEpochThatIsNotOpenCannotBeClosed(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            for (int state = 0; state < 2; state++) {
                assertRefused(
                        window::complete,
                        window::await,
                        window::unlockAll,
                        window::flushAll,
                        () -> window.unlock(target),
                        () -> window.flush(target));
                window.fence();
            }
            assertUsable(world, window);
        });
    }

    @Case
    void aLockOpensOneTargetAndExcludesOtherEpochs(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            window.fence();
            window.lock(target, SHARED);
            assertNoAccess(window, world.rank());
            assertRefused(
                    () -> window.lock(target, SHARED),
                    () -> window.lock(target, EXCLUSIVE),
                    () -> window.unlock(world.rank()),
                    () -> window.flush(world.rank()),
                    () -> window.start(target),
                    window::lockAll,
                    window::unlockAll,
                    window::fence);
            window.unlock(target);
            window.lockAll();
            assertRefused(
                    () -> window.lock(target, SHARED),
                    () -> window.unlock(target),
                    () -> window.start(target),
                    () -> window.post(target),
                    window::lockAll,
                    window::fence);
            window.unlockAll();
            assertUsable(world, window);
        });
    }

    @Case
    void startOpensItsGroupAndExcludesOtherEpochs(Rig rig) {
        rig.run(2, (world, window) -> {
            int other = next(world);
            window.post(other);
            assertRefused(() -> window.post(other), window::fence);
            window.start(other);
            assertNoAccess(window, world.rank());
            assertRefused(
                    () -> window.start(other),
                    () -> window.lock(other, SHARED),
                    () -> window.flush(other),
                    window::lockAll,
                    window::fence);
            window.complete();
            window.await();
            assertUsable(world, window);
        });
    }

    @Case(ranks = {1, 2})
    void unfencedOperationsExcludeOtherEpochs(Rig rig) {
        rig.run(2, (world, window) -> {
            int target = next(world);
            window.fence();
            window.putLong(target, 1, 9);
            assertRefused(
                    () -> window.lock(target, SHARED),
                    () -> window.post(target),
                    () -> window.start(target),
                    () -> window.fence(NO_PRECEDE),
                    window::lockAll);
            window.fence();
            assertLongs(window.local(), 0, 9);
        });
    }

    @Case(ranks = {1, 2, 3})
    void afterAFenceWithNoOperationEveryOtherEpochIsLegal(Rig rig) {
        rig.run(1, (world, window) -> {
            int target = next(world);
            window.fence();
            window.lock(target, EXCLUSIVE);
            window.accumulateLong(target, 0, 1, Op.SUM);
            window.unlock(target);
            window.fence();
            window.lockAll();
            window.accumulateLong(target, 0, 10, Op.SUM);
            window.unlockAll();
            window.fence();
            window.post(previous(world));
            window.start(target);
            window.accumulateLong(target, 0, 100, Op.SUM);
            window.complete();
            window.await();
            assertLongs(window.local(), 111);
        });
    }

    @Case
    void aRefusedOperationDoesNotCountAsOne(Rig rig) {
        rig.run(2, (world, window) -> {
            window.fence();
            assertThatIndexOutOfBoundsException().isThrownBy(() -> window.putLong(next(world), 2, 1));
            assertThatIndexOutOfBoundsException().isThrownBy(() -> window.put(next(world), 1, zeros(2)));
            window.lockAll();
            window.unlockAll();
            assertUsable(world, window);
        });
    }

    private static void assertNoAccess(Window window, int target) {
        Operations.assertAllThrow(EpochException.class, Operations.all(window, target, 0));
    }

    private static void assertRefused(ThrowingCallable... calls) {
        Operations.assertAllThrow(EpochException.class, List.of(calls));
    }

    private static void assertUsable(Communicator world, Window window) {
        window.fence();
        window.putLong(next(world), 0, 7);
        window.fence();
        assertLongs(window.local(), 7, 0);
    }
}
