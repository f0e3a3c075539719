package io.rma4j.internal.collective;

import io.rma4j.internal.engine.Context;
import io.rma4j.internal.topology.Group;
import io.rma4j.internal.topology.Hosts;
import java.util.Arrays;

/** A communicator's ranks by host. The first rank of each host leads it, and alone talks to the other hosts. */
final class HostLevels {
    private final Context context;

    /** The number among the communicator's hosts of each host of the world. */
    private final int[] numbers;

    private final int[] leaders;
    private final Group local;
    private final Group leading;

    HostLevels(Context context) {
        this.context = context;
        Hosts hosts = context.engine().hosts();
        this.numbers = new int[hosts.count()];
        Arrays.fill(numbers, -1);
        int[] firsts = new int[Math.min(hosts.count(), context.size())];
        int count = 0;
        for (int rank = 0; rank < context.size(); rank++) {
            int host = hosts.of(context.group().member(rank));
            if (numbers[host] < 0) {
                numbers[host] = count;
                firsts[count++] = rank;
            }
        }
        this.leaders = Arrays.copyOf(firsts, count);
        int mine = hostOf(context.rank());
        int[] here = new int[context.size()];
        int beside = 0;
        for (int rank = 0; rank < context.size(); rank++) {
            if (hostOf(rank) == mine) {
                here[beside++] = rank;
            }
        }
        this.local = Group.of(Arrays.copyOf(here, beside), context.rank());
        this.leading = Group.of(leaders, leaders[mine]);
    }

    /** Returns whether a schedule in two levels can save anything: some ranks share a host, but not all. */
    boolean hasLevels() {
        return leaders.length > 1 && leaders.length < context.size();
    }

    /** Returns the number of a rank's host, which is also its leader's rank in {@link #leaders}. */
    int hostOf(int rank) {
        return numbers[context.engine().hosts().of(context.group().member(rank))];
    }

    boolean isLeader() {
        return local.rank() == 0;
    }

    /** Returns the ranks of this host. */
    Group local() {
        return local;
    }

    /** Returns the leaders, for a rank that is one. */
    Group leaders() {
        return leading;
    }
}
