package io.rma4j.internal.bootstrap;

import io.rma4j.bootstrap.Bootstrap;
import io.rma4j.internal.config.Config;
import java.io.IOException;
import java.lang.foreign.SymbolLookup;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** A rank that sees its launcher's PMIx without the functions for values, as it was before version 4.1.3. */
public final class OldPmix {
    private OldPmix() {}

    public static void main(String[] args) throws IOException {
        SymbolLookup real = PmixLibrary.find(Config.load(Map.of(), Set.of()));
        PmixLibrary old = new PmixLibrary(name -> name.startsWith("PMIx_Value") ? Optional.empty() : real.find(name));
        try (Bootstrap job = new KeyValueBootstrap(PmixClient.open(old), Duration.ofMinutes(1), null)) {
            List<Byte> gathered = List.of();
            // A wrong free would damage libc's heap, which later rounds would trip over.
            for (int round = 0; round < 20; round++) {
                gathered = job.allGather(new byte[] {(byte) job.rank()}).stream()
                        .map(value -> value[0])
                        .toList();
            }
            IO.println("gathered " + gathered);
        }
    }
}
