package io.rma4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CartesianGridTest {
    @ParameterizedTest
    @CsvSource({
        "1, 3, 1 x 1 x 1",
        "6, 2, 3 x 2",
        "7, 2, 7 x 1",
        "72, 2, 9 x 8",
        "360, 3, 9 x 8 x 5",
        "4096, 3, 16 x 16 x 16",
        "28, 3, 7 x 2 x 2",
        "2147483647, 2, 2147483647 x 1"
    })
    void balancedDimensionsAreAsEvenAsPossible(int ranks, int axes, String shape) {
        assertThat(CartesianGrid.balanced(ranks, axes)).hasToString(shape);
    }

    @Test
    void aNumberWithManyDivisorsIsBalancedOverManyAxes() {
        assertThat(CartesianGrid.balanced(2_095_133_040, 64).dimensions()).startsWith(19, 17, 13, 11, 7, 5, 3);
    }

    @Test
    void ranksAndCoordinatesAreRowMajor() {
        CartesianGrid grid = CartesianGrid.of(2, 3, 4);
        for (int rank = 0; rank < grid.size(); rank++) {
            assertThat(grid.coordinates(rank)).containsExactly(rank / 12, rank / 4 % 3, rank % 4);
            assertThat(grid.rank(grid.coordinates(rank))).isEqualTo(rank);
        }
    }

    @Test
    void onlyAPeriodicAxisWraps() {
        CartesianGrid grid = CartesianGrid.of(3, 4).periodic(true, false);
        assertThat(grid.neighbour(0, 0, -1)).hasValue(8);
        assertThat(grid.neighbour(0, 1, -1)).isEmpty();
        assertThat(grid.neighbour(0, 1, 3)).hasValue(3);
        assertThat(grid.neighbour(3, 1, Integer.MAX_VALUE)).isEmpty();
        assertThat(grid.neighbour(8, 0, Integer.MAX_VALUE)).hasValue(0);
        assertThat(grid.rank(-1, 2)).isEqualTo(10);
        assertThat(grid.neighbours(0)).containsExactly(1, 4, 8);
        assertThat(CartesianGrid.of(2, 1).periodic(true, true).neighbours(0)).containsExactly(0, 1);
    }

    @Test
    void aGridIsAValue() {
        int[] dimensions = {3, 2};
        CartesianGrid grid = CartesianGrid.of(dimensions);
        dimensions[0] = 9;
        grid.dimensions()[1] = 9;
        assertThat(grid)
                .isEqualTo(CartesianGrid.balanced(6, 2))
                .hasSameHashCodeAs(CartesianGrid.balanced(6, 2))
                .isNotEqualTo(grid.periodic(false, true));
    }

    @Test
    void whatTheGridDoesNotHaveIsRefused() {
        CartesianGrid grid = CartesianGrid.of(3, 2);
        List<ThrowingCallable> calls = List.of(
                CartesianGrid::of,
                () -> CartesianGrid.of(2, 0),
                () -> CartesianGrid.of(1 << 16, 1 << 15),
                () -> CartesianGrid.balanced(0, 2),
                () -> CartesianGrid.balanced(4, 0),
                () -> grid.periodic(true),
                () -> grid.coordinates(6),
                () -> grid.rank(0, 2),
                () -> grid.rank(0),
                () -> grid.neighbour(0, 2, 1));
        calls.forEach(call -> assertThatIllegalArgumentException().isThrownBy(call));
    }
}
