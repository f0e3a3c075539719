package io.rma4j.internal.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RankLocationTest {
    /** Affinities are those of the ranks in turn, between spaces; one after "far:" is on another machine. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "0 1              | 1 | false",
                "0 0              | 1 | true",
                "0 0 1-7          | 1 | true",
                "1-7 0 0          | 7 | false",
                "0-1 0-1          | 2 | false",
                "0-1 0-1 0-1      | 2 | true",
                "0,4 0,4 far:0,4  | 2 | false",
                "0-63 0-63 0-63   | 2 | true",
                "? ?              | 2 | false",
                "? ? ?            | 2 | true",
                "0 0-99999999     | 1 | true"
            })
    void theFirstRankIsCrowdedIfItsRivalsOutnumberTheirCores(String affinities, int processors, boolean crowded) {
        List<RankLocation> all = Arrays.stream(affinities.split(" "))
                .map(cores -> new RankLocation(
                        "", cores.startsWith("far:") ? "far" : "near", "", cores.replaceAll("far:|\\?", "")))
                .toList();
        assertThat(all.getFirst().isCrowded(all, processors)).isEqualTo(crowded);
    }
}
