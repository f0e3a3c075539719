package io.rma4j.internal.runtime;

import io.rma4j.RankBody;
import io.rma4j.internal.config.Config;
import io.rma4j.internal.local.LocalBootstraps;
import io.rma4j.transport.TransportProvider;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** Runs ranks as threads over a transport that a test has made. */
public final class OwnTransport {
    private OwnTransport() {}

    public static void run(TransportProvider transport, int size, RankBody body) throws Exception {
        Providers providers = new Providers();
        providers.add(transport);
        Config config = providers.settings(Map.of("rma.transport", transport.name()));
        LocalBootstraps bootstraps = new LocalBootstraps(size);
        List<FutureTask<Object>> ranks = new ArrayList<>();
        for (int rank = 0; rank < size; rank++) {
            var bootstrap = bootstraps.of(rank);
            ranks.add(new FutureTask<>(
                    () -> Startup.join(bootstrap, config, providers, false).run(world -> {
                        body.accept(world);
                        return world;
                    })));
            // The name keeps the search for cycles from taking it for a second thread of another rank.
            Thread.ofPlatform().name("rma4j-rank-" + rank).daemon().start(ranks.getLast());
        }
        for (FutureTask<Object> rank : ranks) {
            rank.get();
        }
    }
}
