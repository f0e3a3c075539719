package io.rma4j.behaviour;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.rma4j.Op;
import io.rma4j.RankFailedException;
import io.rma4j.RankFailedException.Kind;
import io.rma4j.RankFunction;
import io.rma4j.internal.local.LocalBootstraps;
import io.rma4j.job.Job;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Two tasks of a host program, such as a Spark barrier stage, each call into one job. */
class JobCallTest {
    private final LocalBootstraps bootstraps = new LocalBootstraps(2);

    private <T> T call(int rank, String transport, RankFunction<T> body) {
        return Job.call(bootstraps.of(rank), Map.of("rma.transport", transport, "rma.interrupt", "fail"), body);
    }

    private RankFailedException failure(int rank, String transport, RankFunction<?> body) {
        return catchThrowableOfType(RankFailedException.class, () -> call(rank, transport, body));
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void eachTaskGetsWhatItsBodyReturns(String transport) throws Exception {
        RankFunction<Long> body = world -> world.allReduceLong(10, Op.SUM) + world.rank();
        Future<Long> other = Parallel.start(() -> call(1, transport, body));
        assertThat(call(0, transport, body)).isEqualTo(20);
        assertThat(Parallel.result(other)).isEqualTo(21);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void aBodyThatThrowsEndsAtOnceThoughTheOtherRankIsOutsideTheLibrary(String transport) throws Exception {
        var boom = new AssertionError("boom");
        var thrown = new CountDownLatch(1);
        var other = Parallel.start(() -> failure(0, transport, world -> {
            world.send(1, 0, Data.NOTHING);
            thrown.await();
            return world.allReduceLong(1, Op.SUM);
        }));
        RankFailedException mine = failure(1, transport, world -> {
            world.receive(0, 0, Data.NOTHING);
            throw boom;
        });
        thrown.countDown();
        assertThat(mine.getCause()).isSameAs(boom);
        assertThat(Parallel.result(other))
                .hasMessageContaining("boom")
                .returns(1, RankFailedException::rank)
                .returns(Kind.THREW, RankFailedException::kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void abortFailsTheJobAndSparesTheJvm(String transport) throws Exception {
        var other = Parallel.start(() -> failure(0, transport, world -> world.probe(1, 0)));
        RankFailedException mine = failure(1, transport, world -> {
            world.abort(3, "enough");
            return true;
        });
        assertThat(mine.kind()).isEqualTo(Kind.ABORTED);
        assertThat(Parallel.result(other))
                .hasMessageContaining("enough")
                .returns(Kind.ABORTED, RankFailedException::kind);
    }

    @ParameterizedTest
    @ValueSource(strings = {"shm", "tcp"})
    void cancellingOneTaskStopsBoth(String transport) throws Exception {
        var joined = new CountDownLatch(1);
        var task = Parallel.start(() -> call(1, transport, world -> {
            joined.countDown();
            return world.probe(0, 0);
        }));
        RankFailedException mine = failure(0, transport, world -> {
            joined.await();
            task.cancel(true);
            return world.probe(1, 0);
        });
        assertThat(mine).returns(1, RankFailedException::rank).returns(Kind.INTERRUPTED, RankFailedException::kind);
    }
}
